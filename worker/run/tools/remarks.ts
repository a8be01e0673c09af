// What an agent says through these is sent to GitHub when its run completes.
import { LineComment, type Remarks, ThreadReply } from "../../../protocol/remarks.ts";
import type { Diff } from "../../collect/diff.ts";
import type { Conversation } from "../conversation.ts";
import { defineTool, refusal, type WorkerTool } from "../tool.ts";

const MAX_LINE_COMMENTS = 30;

export const replyTool = defineTool(
  "reply",
  "Answers one review thread of the request, by its number.",
  ThreadReply,
  () => "Noted.",
);

/** GitHub refuses a whole review for one comment outside the diff, so the model hears of that at once. */
export function lineCommentTool({ patch, files }: Diff): WorkerTool {
  return defineTool(
    "line_comment",
    "Adds a finding to your review, on lines of the pull request's diff.",
    LineComment,
    ({ path, line, start_line }) => {
      const file = files.find((candidate) => candidate.path === path);
      if (!file) throw refusal(`The pull request does not change ${path}. Put that finding in your final reply.`);
      const own = patch.toString("latin1", file.patchOffset, file.patchOffset + file.patchBytes);
      const hunks = Array.from(
        own.matchAll(/\n@@ -\S+ \+(\d+)(?:,(\d+))? @@/g),
        ([, start, length = "1"]) => [Number(start), Number(start) + Number(length) - 1] as const,
      );
      const first = start_line ?? line;
      if (hunks.some(([start, end]) => start <= first && first <= line && line <= end)) return "Noted.";
      throw refusal(
        `The lines must lie within one of these ranges: ${hunks.map((hunk) => hunk.join("-")).join(", ")}.`,
      );
    },
  );
}

export function remarksIn(conversation: Conversation): Remarks {
  return {
    comments: conversation.accepted("line_comment", LineComment).slice(0, MAX_LINE_COMMENTS),
    replies: conversation.accepted("reply", ThreadReply),
  };
}
