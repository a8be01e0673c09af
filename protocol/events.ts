import { z } from "zod";
import { DiffSize, Proof, Status, Usage } from "./task.ts";

const thread = z.string().optional().describe("Set for a subagent's work: the `callId` of the call that started it.");

export const ContextFile = z.object({
  kind: z.enum(["instructions", "skill", "notes", "mcp"]),
  name: z.string(),
  state: z.enum(["loaded", "cut", "offered", "skipped"]),
  detail: z.string().optional(),
});
export type ContextFile = z.infer<typeof ContextFile>;

export const RequestShape = z
  .object({
    maxOutputTokens: z.int().optional(),
    withoutImages: z.array(z.string()).optional(),
    withoutCacheMarkers: z.boolean().optional(),
    reasoningSince: z.number().optional(),
  })
  .describe("How the request differed from the usual one, so that it can be made again.");
export type RequestShape = z.infer<typeof RequestShape>;

export const EventBody = z.discriminatedUnion("type", [
  z.object({ type: z.literal("status"), status: Status, error: z.string().nullable() }),
  z
    .object({ type: z.literal("message"), text: z.string(), images: z.array(z.int()).optional() })
    .describe("A prompt, from a person. Each image is at `images/<number>` under the task."),
  z.object({ type: z.literal("notice"), level: z.enum(["info", "warning"]), text: z.string() }),
  z
    .object({ type: z.literal("log"), source: z.enum(["setup", "test"]), text: z.string() })
    .describe("A piece of a command's output. Join neighbours."),
  z
    .object({ type: z.literal("text"), text: z.string(), thread })
    .describe("A piece of the model's reply. Join neighbours."),
  z
    .object({ type: z.literal("model_retry"), reason: z.string(), waitMs: z.int(), thread })
    .describe("The model call failed and is made again. Drop the text just before."),
  z
    .object({ type: z.literal("refused_host"), host: z.string(), reason: z.string(), allowable: z.boolean() })
    .describe("A command tried to reach this host. `allowable` says whether `network.allow` could open it."),
  z.object({ type: z.literal("tool_call"), callId: z.string(), name: z.string(), input: z.unknown(), thread }),
  z.object({ type: z.literal("tool_result"), callId: z.string(), output: z.string(), isError: z.boolean(), thread }),
  Usage.extend({
    type: z.literal("model_call"),
    model: z.string(),
    position: z.int().optional(),
    shape: RequestShape.optional(),
    thread,
  }).describe(
    "A model call has ended, and with it the text before. With the event's number, `request` shows what was sent.",
  ),
  z
    .object({ type: z.literal("model_switch"), from: z.string(), to: z.string(), reason: z.string(), thread })
    .describe("Another key or model takes over. Drop the text just before."),
  z
    .object({ type: z.literal("compaction"), summary: z.string(), tokensBefore: z.int(), tokensAfter: z.int(), thread })
    .describe("Older steps were replaced by this summary, to fit the model's context."),
  z.object({ type: z.literal("context"), files: z.array(ContextFile) }).describe("What the agent was given to read."),
  z.object({ type: z.literal("result"), commit: z.string(), diff: DiffSize }),
  z.object({ type: z.literal("proof"), proof: Proof }),
  z.object({ type: z.literal("published"), branch: z.string(), pullRequestUrl: z.string().nullable() }),
]);
export type EventBody = z.infer<typeof EventBody>;

export const TaskEvent = z.intersection(
  z.object({
    seq: z.int().describe("1, 2, 3, … within the task, with no gaps."),
    at: z.iso.datetime(),
    attempt: z.int().nullable().describe("Which of the run's attempts, from 1. Null for the task as a whole."),
  }),
  EventBody,
);
export type TaskEvent = z.infer<typeof TaskEvent>;
