import { z } from "zod";
import { Connections, GitHubConnection, ModelConnection } from "./connections.ts";
import { environmentApi } from "./environments.ts";
import { TaskEvent } from "./events.ts";
import { githubApi } from "./github.ts";
import { Attempt, ChangedFile, NewMessage, NewTask, Task, TaskWithPrompt } from "./task.ts";

export const ApiError = z.object({ code: z.string(), message: z.string() });
export type ApiError = z.infer<typeof ApiError>;

export const TaskParams = z.object({ id: z.string().regex(/^[\w-]{1,64}$/, "That is not a task's id.") });

const count = z.coerce
  .number<number>()
  .int()
  .min(0)
  .max(2 ** 31 - 1);

export const AttemptQuery = z.object({
  attempt: count.optional().describe("Read this attempt's result, and not the task's."),
});

function page<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

function pageQuery(usual: number, most: number) {
  return z.object({
    cursor: z
      .string()
      .regex(/^\d{1,9}$/, "Pass a `nextCursor` as it was given.")
      .optional(),
    limit: count.min(1).max(most).default(usual),
  });
}

export interface Operation {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  summary: string;
  status?: number;
  params?: z.ZodType;
  query?: z.ZodType;
  body?: z.ZodType;
  response: z.ZodType;
}

/** The JSON calls. The server's routes, the OpenAPI document and the client all come from this table. */
export const api = {
  createTask: {
    method: "POST",
    path: "/api/v1/tasks",
    summary: "Submit a task. Calls with the same `Idempotency-Key` header make one task.",
    status: 201,
    body: NewTask,
    response: TaskWithPrompt,
  },
  listTasks: {
    method: "GET",
    path: "/api/v1/tasks",
    summary: "List tasks, newest first.",
    query: pageQuery(50, 200),
    response: page(Task),
  },
  getTask: {
    method: "GET",
    path: "/api/v1/tasks/:id",
    summary: "Read a task, with its result and proof.",
    params: TaskParams,
    response: TaskWithPrompt,
  },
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
    query: pageQuery(100, 1000).extend(AttemptQuery.shape),
    response: page(ChangedFile),
  },
  sendMessage: {
    method: "POST",
    path: "/api/v1/tasks/:id/messages",
    summary: "Steer a running task, or start a follow-up. Once its pull request is closed, that is a new, linked task.",
    params: TaskParams,
    body: NewMessage,
    response: TaskWithPrompt,
  },
  cancelTask: {
    method: "POST",
    path: "/api/v1/tasks/:id/cancel",
    summary: "Stop a task. Its work so far is kept.",
    params: TaskParams,
    response: TaskWithPrompt,
  },
  retryTask: {
    method: "POST",
    path: "/api/v1/tasks/:id/retry",
    summary: "Run the latest request again, or only its publishing if that is where it stopped.",
    params: TaskParams,
    response: TaskWithPrompt,
  },
  publishTask: {
    method: "POST",
    path: "/api/v1/tasks/:id/publish",
    summary: "Publish a result that is waiting, or that failed or was cancelled on its way out.",
    params: TaskParams,
    response: TaskWithPrompt,
  },
  approvePackages: {
    method: "POST",
    path: "/api/v1/tasks/:id/approve-packages",
    summary: "Install the packages that the agent asked for, and let it go on. To decline, send a message.",
    params: TaskParams,
    response: TaskWithPrompt,
  },
  warmRepository: {
    method: "POST",
    path: "/api/v1/warm",
    summary: "Say that a task on a repository is likely, so that a sandbox is started for it.",
    status: 202,
    body: NewTask.pick({ repo: true }),
    response: z.object({}),
  },
  runCi: {
    method: "POST",
    path: "/api/v1/tasks/:id/run-ci",
    summary: "Let the repository's CI run on a pull request whose CI is held.",
    params: TaskParams,
    response: TaskWithPrompt,
  },
  leaveOutFiles: {
    method: "POST",
    path: "/api/v1/tasks/:id/leave-out",
    summary: "Test and publish the result without its changes to these files. No model is called.",
    params: TaskParams,
    body: z.strictObject({ paths: z.array(z.string().max(4096)).min(1).max(1000) }),
    response: TaskWithPrompt,
  },
  updateBranch: {
    method: "POST",
    path: "/api/v1/tasks/:id/update-branch",
    summary: "Merge the base branch into the task's, and let the agent resolve the conflicts.",
    params: TaskParams,
    response: TaskWithPrompt,
  },
  listAttempts: {
    method: "GET",
    path: "/api/v1/tasks/:id/attempts",
    summary: "List the attempts of the agent's latest run, best first.",
    params: TaskParams,
    response: z.object({ items: z.array(Attempt) }),
  },
  chooseAttempt: {
    method: "POST",
    path: "/api/v1/tasks/:id/choose",
    summary: "Publish another attempt's result, as a new commit on top of the branch.",
    params: TaskParams,
    body: z.strictObject({ attempt: z.int().min(1) }),
    response: TaskWithPrompt,
  },
  combineTasks: {
    method: "POST",
    path: "/api/v1/combinations",
    summary: "Merge the results of tasks into a new one, whose agent resolves the conflicts.",
    status: 201,
    body: z.strictObject({ tasks: z.array(TaskParams.shape.id).min(2).max(20) }),
    response: TaskWithPrompt,
  },
  checkEnvironment: {
    method: "POST",
    path: "/api/v1/environment-checks",
    summary: "Prepare a repository and run its tests offline, as a task with no agent.",
    status: 201,
    body: NewTask.pick({ repo: true, base: true }),
    response: TaskWithPrompt,
  },
  proposeSettings: {
    method: "POST",
    path: "/api/v1/tasks/:id/propose-settings",
    summary: "Start a task in which the agent writes a `.drydock.yml` to mend what this task ran into.",
    status: 201,
    params: TaskParams,
    response: TaskWithPrompt,
  },
  startDemo: {
    method: "POST",
    path: "/api/v1/demo",
    summary: "Submit sample tasks on the bundled repository, with a recording in place of the model.",
    status: 201,
    response: z.object({ items: z.array(Task) }),
  },
  getConnections: {
    method: "GET",
    path: "/api/v1/connections",
    summary: "See which model and GitHub access are set. Keys are never returned.",
    response: Connections,
  },
  connectModel: {
    method: "PUT",
    path: "/api/v1/connections/model",
    summary: "Try a model and its key with one short call, then save them.",
    body: ModelConnection,
    response: Connections,
  },
  connectGitHub: {
    method: "PUT",
    path: "/api/v1/connections/github",
    summary: "Try a GitHub token, then save it.",
    body: GitHubConnection,
    response: Connections,
  },
  signIn: {
    method: "POST",
    path: "/api/v1/session",
    summary: "Trade the bearer token for a browser's session cookie.",
    response: z.object({}),
  },
  signOut: {
    method: "DELETE",
    path: "/api/v1/session",
    summary: "End the browser's session.",
    response: z.object({}),
  },
  ...githubApi,
  ...environmentApi,
} as const satisfies Record<string, Operation>;

export type Api = typeof api;

export const DiffQuery = AttemptQuery.extend({ file: count.optional() });

/** Calls that answer with plain bytes. Each follows `/api/v1/tasks/:id/`. */
export const downloads = {
  diff: "The result as a patch that `git apply` takes. With `file`, that file's part alone.",
  "test-log": "The output of the test command on the result.",
  "left-out": "A patch of the changes that the result's commit cannot hold.",
} as const;
export type Download = keyof typeof downloads;

/** A WebSocket on which each message is a `Task` that has just changed. */
export const LIVE_PATH = "/api/v1/live";
