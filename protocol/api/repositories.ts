import { z } from "zod";
import { NewTask, TaskWithPrompt } from "../task.ts";
import type { Operation } from "./operation.ts";

const OfRepository = NewTask.pick({ repo: true });

export const Repository = z.object({
  name: z.string(),
  kind: z.enum(["github", "git"]),
  holdForReview: z.boolean(),
  hasTasks: z.boolean(),
});
export type Repository = z.infer<typeof Repository>;

export const OpenIssue = z.object({
  number: z.int(),
  title: z.string(),
  labels: z.array(z.string()),
  url: z.string(),
  updatedAt: z.string(),
  taskId: z.string().nullable().describe("The task that is on it already."),
});
export type OpenIssue = z.infer<typeof OpenIssue>;

export const PickedIssue = NewTask.omit({ prompt: true, images: true }).extend({
  issue: z.int32().min(1),
  updatedAt: z.iso.datetime().describe("As it was listed. What outsiders wrote after that is not taken in."),
});
export type PickedIssue = z.infer<typeof PickedIssue>;

export const repositoriesApi = {
  listRepositories: {
    method: "GET",
    path: "/api/v1/repositories",
    summary: "List the repositories that the caller may see, the latest used first.",
    response: z.object({ items: z.array(Repository) }),
  },
  addRepository: {
    method: "POST",
    path: "/api/v1/repositories",
    summary: "Add a repository. One on GitHub is looked up there first.",
    status: 201,
    body: OfRepository,
    response: Repository.pick({ name: true }),
  },
  listBranches: {
    method: "GET",
    path: "/api/v1/branches",
    summary: "List a repository's branches. For one that is not on GitHub, those that recent tasks started from.",
    query: OfRepository,
    response: z.object({ items: z.array(z.string()) }),
  },
  listIssues: {
    method: "GET",
    path: "/api/v1/issues",
    summary: "List the newest open issues of a repository on GitHub.",
    query: OfRepository,
    response: z.object({ items: z.array(OpenIssue), more: z.boolean() }),
  },
  startIssue: {
    method: "POST",
    path: "/api/v1/issue-tasks",
    summary: "Start a task on an issue, as a mention there would. An issue that has a task already gives that one.",
    status: 201,
    body: PickedIssue,
    response: TaskWithPrompt,
  },
} as const satisfies Record<string, Operation>;
