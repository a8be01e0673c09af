// A transcript is a list of entries that only grows. Every request to a model can be worked out from those before it.
import type { LanguageModelV3FunctionTool, LanguageModelV3ToolResultPart } from "@ai-sdk/provider";
import type { Database, Row } from "../database/client.ts";
import type { Message, Reply } from "../models/reply.ts";

export interface Preamble {
  type: "preamble";
  system: string;
  tools: LanguageModelV3FunctionTool[];
}

export interface Prompt {
  type: "prompt";
  content: Extract<Message, { role: "user" }>["content"];
  /** Set for what a person said, as against Drydock. */
  messageId?: number;
  /** Whether it came after the run's first reply. */
  steers?: true;
}

export interface Said {
  type: "reply";
  content: Reply["content"];
  /** The calls, by their order, whose arguments were no JSON object. */
  broken?: number[];
  cutOff?: true;
}

export interface CallResult {
  type: "result";
  /** The position of the reply, a hyphen, and the call's place in it. Some servers give every call the same id. */
  callId: string;
  output: LanguageModelV3ToolResultPart["output"];
  /** Whether it may have changed files, so that a new sandbox has to run it again. */
  ranInSandbox?: true;
}

export interface Compaction {
  type: "compaction";
  summary: string;
  /** The positions of the prompts that stay word for word. */
  pinned: number[];
  /** The entries from this position on stay too. */
  keepFrom: number;
  /** In those, no text of a tool or of Drydock's is longer than this. */
  clip?: number;
}

export type Entry = (Preamble | Prompt | Said | CallResult | Compaction) & {
  /** Unset for the main conversation. */
  thread?: string;
  /** How much of its time the attempt had used, for the worker that takes it over. */
  atMs?: number;
};

/** The first `length` entries of an attempt's transcript, which begins with those of the runs that it continues. */
export async function readTranscript(db: Database, attemptId: number, length?: number): Promise<Entry[]> {
  const { transcript, run } = await db.attempt.findUniqueOrThrow({
    where: { id: attemptId },
    select: {
      transcript: { where: { position: { lt: length } }, orderBy: { position: "asc" } },
      run: { select: { parent: { select: { attemptId: true, transcriptLength: true } } } },
    },
  });
  return [...(await transcriptOf(db, run.parent)), ...transcript.map(({ json }): Entry => JSON.parse(json))];
}

export async function transcriptOf(
  db: Database,
  result: Pick<Row.Result, "attemptId" | "transcriptLength"> | null,
): Promise<Entry[]> {
  return result ? readTranscript(db, result.attemptId, result.transcriptLength) : [];
}

export function textOfOutput(output: CallResult["output"]): string {
  if (output.type === "content") return textOf(output.value);
  return output.type === "text" || output.type === "error-text" ? output.value : "";
}

export function textOf(parts: { type: string; text?: string }[]): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

export function callsIn({ content }: Pick<Said, "content">): Extract<Said["content"][number], { type: "tool-call" }>[] {
  return content.filter((part) => part.type === "tool-call");
}
