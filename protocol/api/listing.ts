import { z } from "zod";
import { GROUPS } from "../groups.ts";
import { NewTask, Status, Task } from "../task.ts";
import { ApiError, count, type Operation, page, pageQuery, TaskParams } from "./operation.ts";
import { repositoriesApi } from "./repositories.ts";

export const MAX_BULK_TASKS = 200;

const Group = z.enum(GROUPS);

function commaSeparated<Item extends z.ZodType<string, string>>(item: Item, names: readonly string[]) {
  return z
    .string()
    .transform((text) => text.split(","))
    .pipe(z.array(item).max(names.length))
    .describe(`One or more of ${names.join(", ")}, with commas between them.`);
}

export const TaskFilter = z.object({
  status: commaSeparated(Status, Status.options).optional(),
  group: commaSeparated(Group, GROUPS).optional(),
  repo: NewTask.shape.repo.optional(),
  search: z
    .string()
    .max(200, "A search takes at most 200 characters.")
    .optional()
    .describe("Beginnings of words in the title or first prompt. Or `#12`, or the beginning of an id."),
  archived: z.enum(["false", "true", "any"]).default("false"),
  mine: z.stringbool().optional().describe("Only what the caller submitted."),
});
export type TaskFilter = z.output<typeof TaskFilter>;

export const Counts = z.record(Group, z.int());
export type Counts = z.infer<typeof Counts>;

export const BulkAction = z.enum(["cancel", "retry", "archive", "unarchive"]);
export type BulkAction = z.infer<typeof BulkAction>;

export const Lane = Task.pick({ id: true, title: true, repo: true, status: true }).extend({
  phases: z.array(z.object({ status: Status, at: z.iso.datetime() })).describe("Each lasts until the next."),
});
export type Lane = z.infer<typeof Lane>;

export const listingApi = {
  ...repositoriesApi,
  listTasks: {
    method: "GET",
    path: "/api/v1/tasks",
    summary: "List tasks, newest first.",
    query: TaskFilter.extend(pageQuery(50, 200).shape),
    response: page(Task),
  },
  countTasks: {
    method: "GET",
    path: "/api/v1/task-counts",
    summary: "Count tasks, by what they need.",
    query: TaskFilter,
    response: Counts,
  },
  resolveTask: {
    method: "GET",
    path: "/api/v1/task-ids/:prefix",
    summary: "Find the one task whose id begins like this. Answers 409 if several do.",
    params: z.object({ prefix: TaskParams.shape.id }),
    response: z.object({ id: z.string() }),
  },
  changeTasks: {
    method: "POST",
    path: "/api/v1/task-changes",
    summary: "Cancel, retry, archive or bring back several tasks. One that is refused does not stop the others.",
    body: z.strictObject({ action: BulkAction, tasks: z.array(TaskParams.shape.id).min(1).max(MAX_BULK_TASKS) }),
    response: z.object({ items: z.array(Task), refused: z.array(ApiError.extend({ id: z.string() })) }),
  },
  getTimeline: {
    method: "GET",
    path: "/api/v1/timeline",
    summary: "List the newest tasks that were at work lately, with the time at which each of their phases began.",
    query: TaskFilter.pick({ repo: true, mine: true }).extend({ minutes: count.min(1).max(10_080).default(60) }),
    response: z.object({ items: z.array(Lane), more: z.boolean(), now: z.iso.datetime() }),
  },
} as const satisfies Record<string, Operation>;
