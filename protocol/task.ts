import { z } from "zod";
import { ModelName } from "./connections.ts";
import { GROUPS } from "./groups.ts";
import { Proof } from "./proof.ts";

import { MAX_ATTEMPTS, MAX_IMAGE_BYTES, MAX_IMAGES, MAX_PROMPT_CHARACTERS } from "./task-rules.ts";

export { Proof, Verdict } from "./proof.ts";
export * from "./task-rules.ts";

export const Status = z.enum([
  "queued",
  "preparing",
  "running",
  "waiting",
  "verifying",
  "publishing",
  "completed",
  "failed",
  "cancelled",
]);
export type Status = z.infer<typeof Status>;

export const DiffSize = z.object({ files: z.int(), additions: z.int(), deletions: z.int() });
export type DiffSize = z.infer<typeof DiffSize>;

export const ChangedFile = z.object({
  index: z.int().describe("Pass it as `file` to get this file's patch alone."),
  path: z.string(),
  oldPath: z.string().nullable().describe("Set for a rename."),
  change: z.enum(["added", "modified", "deleted", "renamed"]),
  binary: z.boolean(),
  additions: z.int(),
  deletions: z.int(),
  patchBytes: z.int(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

export const Result = z.object({
  baseCommit: z.string(),
  commit: z.string().nullable().describe("Null when nothing changed."),
  branch: z.string().nullable().describe("Null until it is pushed."),
  pullRequestUrl: z.string().nullable(),
  title: z.string().nullable().describe("The agent's title for the pull request."),
  summary: z.string().describe("The agent's last words, in Markdown."),
  proof: Proof,
  diff: DiffSize,
  leftOut: z.array(z.string()).describe("Paths that the agent changed but the commit cannot hold."),
});
export type Result = z.infer<typeof Result>;

export const Conflict = z.object({
  taskId: z.string().nullable().describe("The other task, or null for the base branch as it is now."),
  title: z.string(),
  files: z.array(z.string()),
});
export type Conflict = z.infer<typeof Conflict>;

export const Mode = z
  .enum(["code", "ask", "plan"])
  .describe("`ask` changes nothing. `plan` waits for its plan to be approved, and then becomes `code`.");
export type Mode = z.infer<typeof Mode>;

export const AgentName = z.enum(["drydock", "codex", "claude-code", "opencode"]);
export type AgentName = z.infer<typeof AgentName>;

export const Priority = z.enum(["low", "normal", "high"]);
export type Priority = z.infer<typeof Priority>;

export const Usage = z.object({
  inputTokens: z.number().describe("Includes the cached ones."),
  cachedTokens: z.number(),
  outputTokens: z.number(),
  cost: z.number().nullable().describe("In US dollars. Null when a price is unknown."),
});
export type Usage = z.infer<typeof Usage>;

export const Task = z.object({
  id: z.string(),
  repo: z.string(),
  base: z.string().nullable(),
  title: z.string(),
  status: Status,
  group: z.enum(GROUPS).describe("What it needs from its user."),
  step: z.string().nullable().describe("What the task is doing now, in a line."),
  model: z.string().nullable().describe("`provider/model`. The `replay` provider plays a recording."),
  agent: AgentName,
  mode: Mode,
  priority: Priority,
  attempts: z.int(),
  usage: Usage.extend({ steps: z.int() }),
  submitter: z.string().describe("Their login."),
  archived: z.boolean(),
  error: z.string().nullable().describe("Why it failed, and what to do."),
  errorCode: z.string().nullable(),
  waitingFor: z
    .object({ code: z.string(), message: z.string() })
    .nullable()
    .describe(
      "`question` needs a message. `plan`, `permission` and `packages` need `approve`. `publish` needs `publish`.",
    ),
  result: Result.nullable(),
  pullRequestState: z.enum(["open", "closed", "merged"]).nullable(),
  ciHeld: z.boolean().describe("The pull request's CI is off until someone lets it run."),
  conflicts: z.array(Conflict),
  threadUrl: z.string().nullable().describe("The issue or pull request where it was asked for."),
  previousId: z.string().nullable().describe("The task whose work this one takes up."),
  lastEvent: z.int().describe("The number of its newest event. It grows with every change."),
  createdAt: z.iso.datetime(),
  startedAt: z.iso.datetime().nullable().describe("When a worker took its latest run."),
  endedAt: z.iso.datetime().nullable(),
});
export type Task = z.infer<typeof Task>;

export const TaskWithPrompt = Task.extend({ prompt: z.string() });
export type TaskWithPrompt = z.infer<typeof TaskWithPrompt>;

/** Text that a person typed. PostgreSQL cannot store U+0000. */
function typed(name: string, maxCharacters: number): z.ZodString {
  return z
    .string({ error: `The ${name} is missing, or is not text.` })
    .max(maxCharacters, `The ${name} is longer than ${maxCharacters.toLocaleString("en")} characters.`)
    .regex(/\S/, `The ${name} is empty.`)
    .refine((text) => !text.includes("\0"), `The ${name} holds a NUL character.`);
}

export const Image = z.strictObject({
  mediaType: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"], "An image must be PNG, JPEG, GIF or WebP."),
  data: z
    .base64()
    .min(1)
    .max((MAX_IMAGE_BYTES / 3) * 4, `An image is larger than ${MAX_IMAGE_BYTES >> 20} MB.`),
});
export type Image = z.infer<typeof Image>;

export const NewMessage = z.strictObject({
  prompt: typed("prompt", MAX_PROMPT_CHARACTERS),
  images: z.array(Image).max(MAX_IMAGES, `A message takes at most ${MAX_IMAGES} images.`).optional(),
  mode: Mode.optional().describe("Default: code, or in a follow-up the task's mode."),
});
export type NewMessage = z.infer<typeof NewMessage>;

export const NewTask = NewMessage.extend({
  repo: typed("repository", 1000).trim().describe("`owner/name`, a git URL or an absolute path."),
  base: typed("base", 255).trim().nullish().describe("A branch, tag or commit. Default: the default branch."),
  attempts: z.int().min(1).max(MAX_ATTEMPTS).optional().describe("Tries made side by side. The best is published."),
  agent: AgentName.optional().describe("Default: Drydock's own."),
  priority: Priority.optional(),
  holdForReview: z.boolean().optional().describe("Publish nothing until a person says so."),
  maxCost: z.number().positive().optional().describe("In US dollars, for each attempt."),
  models: z
    .array(ModelName)
    .max(MAX_ATTEMPTS)
    .optional()
    .describe("One for each attempt, in turn. Default: the install's model."),
});
export type NewTask = z.infer<typeof NewTask>;

export const Attempt = z.object({
  number: z.int(),
  model: z.string().nullable(),
  status: Status,
  error: z.string().nullable(),
  chosen: z.boolean().describe("Whether the task's result comes from it."),
  reason: z.string().nullable().describe("Why it ranks above the next."),
  result: Result.pick({ commit: true, title: true, summary: true, proof: true, diff: true }).nullable(),
});
export type Attempt = z.infer<typeof Attempt>;
