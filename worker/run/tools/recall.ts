import { z } from "zod";
import { callsIn, type Entry, textOf, textOfOutput } from "../../../core/transcript/entries.ts";
import type { Thread } from "../thread.ts";
import { defineTool, type WorkerTool } from "../tool.ts";

const MAX_HITS = 8;
const AROUND = 300;

export function recallTool(thread: Thread): WorkerTool {
  return defineTool(
    "recall",
    "Searches the earlier steps that a summary has replaced, for words.",
    z.object({ query: z.string().trim().min(1).max(200) }),
    ({ query }) => {
      const { entries } = thread.conversation;
      const isOwn = (entry: Entry): boolean => entry.thread === thread.id;
      const end = entries.findLastIndex((entry) => isOwn(entry) && entry.type === "compaction");
      if (end < 0) return "Nothing has been replaced yet: every step is still above.";
      const hits = search(entries.slice(0, end).filter(isOwn).map(wordsOf), query);
      return hits.join("\n\n---\n") || "No earlier step has any of those words. Try others, or look at the files.";
    },
  );
}

/** Excerpts of the texts that hold the most words. Among equals, the newest come first. */
export function search(texts: string[], query: string): string[] {
  const words = [...new Set(query.toLowerCase().split(/\s+/))];
  const hits = texts.toReversed().flatMap((text) => {
    const lower = text.toLowerCase();
    const found = words.filter((word) => lower.includes(word)).sort((a, b) => b.length - a.length);
    const [longest] = found;
    return longest ? [{ text, score: found.length, at: lower.indexOf(longest) }] : [];
  });
  return hits
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_HITS)
    .map(({ text, at }) => text.slice(Math.max(0, at - AROUND), at + AROUND));
}

function wordsOf(entry: Entry): string {
  if (entry.type === "result") return textOfOutput(entry.output);
  if (entry.type === "prompt") return textOf(entry.content);
  if (entry.type !== "reply") return "";
  const calls = callsIn(entry).map(({ toolName, input }) => `${toolName} ${JSON.stringify(input)}`);
  return [textOf(entry.content), ...calls].join("\n");
}
