// Tools that touch nothing in the sandbox. The worker answers them, and what they say is sent when the run completes.
import { z } from "zod";
import type { Message } from "../../core/models/reply.ts";
import type { ToolResult, ToolSpec } from "../../protocol/agent.ts";
import { LineComment, type Remarks, ThreadReply } from "../../protocol/remarks.ts";
import type { Diff } from "../collect/diff.ts";

const MAX_LINE_COMMENTS = 30;

export interface WorkerTool {
  spec: ToolSpec;
  /** The agent stops after the turn in which such a call is accepted. */
  pauses?: true;
  answer(input: unknown): ToolResult;
}

export function defineTool<Input>(
  name: string,
  description: string,
  schema: z.ZodType<Input>,
  objection: (input: Input) => string | undefined,
): WorkerTool {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(schema, { io: "input" });
  return {
    spec: { name, description, inputSchema },
    answer(input) {
      const parsed = schema.safeParse(input);
      const problem = parsed.success
        ? objection(parsed.data)
        : `Mend the arguments and call it again.\n${z.prettifyError(parsed.error)}`;
      return { output: problem ?? "Noted.", isError: problem !== undefined };
    },
  };
}

export const replyTool = defineTool(
  "reply",
  "Answers one review thread of the request, by its number.",
  ThreadReply,
  () => undefined,
);

/** GitHub refuses a whole review for one comment outside the diff, so the model hears of that at once. */
export function lineCommentTool({ patch, files }: Diff): WorkerTool {
  return defineTool(
    "line_comment",
    "Adds a finding to your review, on lines of the pull request's diff.",
    LineComment,
    ({ path, line, start_line }) => {
      const file = files.find((candidate) => candidate.path === path);
      if (!file) return `The pull request does not change ${path}. Put that finding in your final reply.`;
      const own = patch.toString("latin1", file.patchOffset, file.patchOffset + file.patchBytes);
      const hunks = Array.from(
        own.matchAll(/\n@@ -\S+ \+(\d+)(?:,(\d+))? @@/g),
        ([, start, length = "1"]) => [Number(start), Number(start) + Number(length) - 1] as const,
      );
      const first = start_line ?? line;
      if (hunks.some(([start, end]) => start <= first && first <= line && line <= end)) return undefined;
      return `The lines must lie within one of these ranges: ${hunks.map((hunk) => hunk.join("-")).join(", ")}.`;
    },
  );
}

/** The arguments of a tool's calls that were accepted. Read from the transcript, so that they survive a restart. */
export function acceptedCalls<Input>(
  messages: Message[],
  tools: WorkerTool[],
  name: string,
  schema: z.ZodType<Input>,
): Input[] {
  const tool = tools.find(({ spec }) => spec.name === name);
  return messages
    .flatMap((message) => (message.role === "assistant" ? message.content : []))
    .flatMap((part) =>
      part.type === "tool-call" && part.toolName === name && tool?.answer(part.input).isError === false
        ? [schema.parse(part.input)]
        : [],
    );
}

export function remarksIn(messages: Message[], tools: WorkerTool[]): Remarks {
  return {
    comments: acceptedCalls(messages, tools, "line_comment", LineComment).slice(0, MAX_LINE_COMMENTS),
    replies: acceptedCalls(messages, tools, "reply", ThreadReply),
  };
}
