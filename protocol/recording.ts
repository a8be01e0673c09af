import { z } from "zod";

const Turn = z.object({
  steering: z.array(z.string()).optional().describe("What people said to the running task, just before this reply."),
  text: z.string().default(""),
  calls: z.array(z.object({ name: z.string(), input: z.record(z.string(), z.unknown()) })).default([]),
});

/** What a task exports, and the `replay` provider plays. */
export const Recording = z.object({
  task: z
    .object({
      repo: z.string(),
      base: z.string().nullable(),
      mode: z.string(),
      agent: z.string(),
      messages: z.array(z.string()).describe("The message with which each run began. The first is the prompt."),
    })
    .optional()
    .describe("What to submit, to get the same again."),
  conversations: z
    .array(z.object({ prompt: z.string().min(1), turns: z.array(Turn) }))
    .describe("The agent's and each subagent's replies. A conversation is found by its first prompt."),
});
export type Recording = z.infer<typeof Recording>;
