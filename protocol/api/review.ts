import { z } from "zod";
import { TaskEvent } from "../events.ts";
import { ObjectId, ReviewFile } from "../review.ts";
import { TaskWithPrompt } from "../task.ts";
import { AttemptQuery, count, type Operation, page, pageQuery, TaskParams } from "./operation.ts";

export const reviewApi = {
  listEvents: {
    method: "GET",
    path: "/api/v1/tasks/:id/history",
    summary: "Read the events that follow number `after`, oldest first.",
    params: TaskParams,
    query: z.object({ after: count.default(0), limit: count.min(1).max(1000).default(500) }),
    response: z.object({ items: z.array(TaskEvent) }),
  },
  listFiles: {
    method: "GET",
    path: "/api/v1/tasks/:id/files",
    summary: "List the files that the result changes.",
    params: TaskParams,
    query: pageQuery(100, 1000).extend({
      ...AttemptQuery.shape,
      commit: ObjectId.optional().describe("Answer 409 if the result is no longer this commit."),
      since: z.enum(["base", "run"]).optional().describe("With `run`, compare with the result of the run before."),
    }),
    response: page(ReviewFile).extend({ filesSinceRun: z.int() }),
  },
  leaveOutFiles: {
    method: "POST",
    path: "/api/v1/tasks/:id/leave-out",
    summary: "Test and publish the result without its changes to these files. No model is called.",
    params: TaskParams,
    body: z.strictObject({ paths: z.array(z.string().max(4096)).min(1).max(1000) }),
    response: TaskWithPrompt,
  },
} as const satisfies Record<string, Operation>;

export const DiffQuery = AttemptQuery.extend({ file: count.optional() });

/** Calls that answer with plain bytes. Each follows `/api/v1/tasks/:id/`. */
export const downloads = {
  diff: "The result as a patch that `git apply` takes. With `file`, that file's part alone.",
  "test-log": "The output of the test command on the result.",
  "left-out": "A patch of the changes that the result's commit cannot hold.",
} as const;
export type Download = keyof typeof downloads;
