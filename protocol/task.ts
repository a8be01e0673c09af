import { z } from "zod";
import { Proof } from "./proof.ts";

export { Proof, Verdict } from "./proof.ts";

export const MAX_PROMPT_CHARACTERS = 100_000;
export const MAX_ATTEMPTS = 8;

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

export type Ending = Extract<Status, "completed" | "failed" | "cancelled">;

export function hasEnded(status: Status): status is Ending {
  return status === "completed" || status === "failed" || status === "cancelled";
}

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
  summary: z.string().describe("The agent's last words, in Markdown."),
  proof: Proof,
  diff: DiffSize,
  leftOut: z.array(z.string()).describe("Paths that the agent changed but the commit cannot hold."),
});
export type Result = z.infer<typeof Result>;

export const Task = z.object({
  id: z.string(),
  repo: z.string(),
  base: z.string().nullable(),
  title: z.string(),
  status: Status,
  step: z.string().nullable().describe("What the task is doing now, in a line."),
  model: z.string().nullable().describe("`provider/model`. The `replay` provider plays a recording."),
  attempts: z.int(),
  error: z.string().nullable().describe("Why it failed, and what to do."),
  errorCode: z.string().nullable(),
  result: Result.nullable(),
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

export const NewMessage = z.strictObject({ prompt: typed("prompt", MAX_PROMPT_CHARACTERS) });
export type NewMessage = z.infer<typeof NewMessage>;

export const NewTask = NewMessage.extend({
  repo: typed("repository", 1000).trim().describe("`owner/name`, a git URL or an absolute path."),
  base: typed("base", 255).trim().nullish().describe("A branch, tag or commit. Default: the default branch."),
  attempts: z.int().min(1).max(MAX_ATTEMPTS).optional().describe("Tries made side by side. The best is published."),
});
export type NewTask = z.infer<typeof NewTask>;
