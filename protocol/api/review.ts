import { z } from "zod";
import { TaskEvent } from "../events.ts";
import { HistoryQuery, MergeMethod, ObjectId, PullRequest, ReviewFile } from "../review.ts";
import { NewTask, TaskWithPrompt } from "../task.ts";
import { AttemptQuery, count, type Operation, page, pageQuery, TaskParams } from "./operation.ts";

const ReviewHold = z.object({ holdForReview: z.boolean() });

export const reviewApi = {
  listEvents: {
    method: "GET",
    path: "/api/v1/tasks/:id/history",
    summary: "Read the events between numbers `after` and `before`, in their order.",
    params: TaskParams,
    query: HistoryQuery,
    response: z.object({ items: z.array(TaskEvent), more: z.boolean().describe("Whether the range holds others.") }),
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
    response: page(ReviewFile).extend({ commit: z.string().nullable(), filesSinceRun: z.int() }),
  },
  leaveOutFiles: {
    method: "POST",
    path: "/api/v1/tasks/:id/leave-out",
    summary: "Test and publish the result without its changes to these files. No model is called.",
    params: TaskParams,
    body: z.strictObject({ paths: z.array(z.string().max(4096)).min(1).max(1000) }),
    response: TaskWithPrompt,
  },
  getPullRequest: {
    method: "GET",
    path: "/api/v1/tasks/:id/pull-request",
    summary: "Ask GitHub how the task's pull request stands, and whether it can be merged from here.",
    params: TaskParams,
    response: PullRequest,
  },
  markPullRequestReady: {
    method: "POST",
    path: "/api/v1/tasks/:id/pull-request/ready",
    summary: "Take the task's pull request out of draft.",
    params: TaskParams,
    response: TaskWithPrompt,
  },
  mergePullRequest: {
    method: "POST",
    path: "/api/v1/tasks/:id/pull-request/merge",
    summary: "Merge the task's pull request. Answers 409 if it holds anything but the result that `commit` names.",
    params: TaskParams,
    body: z.strictObject({ commit: ObjectId, method: MergeMethod.default("squash") }),
    response: TaskWithPrompt,
  },
  getReviewHold: {
    method: "GET",
    path: "/api/v1/review-hold",
    summary: "Read whether a repository's results wait for a person before they are published.",
    query: NewTask.pick({ repo: true }),
    response: ReviewHold,
  },
  setReviewHold: {
    method: "PUT",
    path: "/api/v1/review-hold",
    summary: "Set whether a repository's results wait for a person before they are published.",
    query: NewTask.pick({ repo: true }),
    body: ReviewHold.strict(),
    response: ReviewHold,
  },
} as const satisfies Record<string, Operation>;

export const DiffQuery = AttemptQuery.extend({ file: count.optional() });

/** Calls that answer with plain bytes. Each follows `/api/v1/tasks/:id/`. */
export const downloads = {
  diff: "The result as a patch that `git apply` takes. With `file`, that file's part alone.",
  "test-log": "The output of the test command on the result.",
  "left-out": "A patch of the changes that the result's commit cannot hold.",
  bundle: "The result's commits as a git bundle, which needs `baseCommit`.",
  lfs: "The LFS files that those commits add: a line with their sizes as a JSON array, then their contents.",
} as const;
export type Download = keyof typeof downloads;
