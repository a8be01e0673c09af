import type { Row } from "../../../core/database/client.ts";
import { codeBlock, exactBlock, literal, safeMarkdown } from "../../../core/github/markdown.ts";
import { proofMarkdown, warningsMarkdown } from "../../../core/github/proof-markdown.ts";
import { proofOf } from "../../../core/tasks/proof.ts";
import { shorten } from "../../../core/text.ts";

export const MAX_PATCH_BYTES = 20_000;
const MAX_SUMMARY_LENGTH = 30_000;

export interface ReportFacts {
  task: Row.Task;
  run: Row.Run & { selected: Row.Result | null; parent: Row.Result | null };
  thread: number;
  /** The test that a triage wrote. */
  patch: string;
  mention: string;
  taskUrl: string | undefined;
}

export function reportText(facts: ReportFacts): string {
  const link = facts.taskUrl && `[See the task](${facts.taskUrl})`;
  return [...paragraphs(facts), link].filter(Boolean).join("\n\n");
}

function paragraphs(facts: ReportFacts): (string | false | null)[] {
  const { task, run, mention } = facts;
  const write = (command: string): string => `\`@${mention} ${command}\``;
  switch (task.status) {
    case "queued":
    case "preparing":
    case "running":
      return [`⏳ I am working on it. ${write("stop")} stops me.`];
    case "verifying":
    case "publishing":
      return ["⏳ The change is written, and is being tested."];
    case "cancelled":
      return [`⏹️ Stopped. The work so far is kept, and ${write("retry")} starts again.`];
    case "failed": {
      // The first line is Drydock's own. The rest quotes a program.
      const [cause = "", ...output] = (task.cause ?? "").split("\n");
      return [
        `❌ **That failed.** ${literal(cause)}`,
        output.length > 0 && codeBlock(shorten(output.join("\n"), 4000)),
        `${write("retry")} tries again.`,
      ];
    }
    case "waiting":
      return [
        `✋ **Waiting for you.** ${literal(task.cause ?? "")}`,
        run.selected && safeMarkdown(run.selected.summary, MAX_SUMMARY_LENGTH),
        task.causeCode === "publish"
          ? `${write("publish")} pushes it.`
          : `${write("approve")} installs them. Any other request declines.`,
      ];
    case "completed":
      return [
        ...outcome(facts),
        task.ciHeld &&
          `CI is held, because the agent read text from outside the project. Read the diff, then write ${write("run ci")}.`,
      ];
  }
}

function outcome({ task, run: { mode, selected, parent }, thread, patch }: ReportFacts): (string | false)[] {
  if (mode === "review") return ["✅ I have posted my review."];
  const summary = safeMarkdown(selected?.summary ?? "", MAX_SUMMARY_LENGTH);
  if (!selected?.commit || (!selected.changed && parent?.pushed !== false)) return [summary];

  const proof = proofOf(selected);
  const evidence = [warningsMarkdown(proof), proofMarkdown(proof, selected.commit, "")];
  if (mode === "triage")
    return [summary, exactBlock(patch, "diff"), "Drydock's own run of the tests, with that added:", ...evidence];
  if (task.pullNumber === thread) return [`✅ Pushed ${task.pushedHead}.`, summary, ...evidence];
  return [`✅ The pull request is ready: ${task.pullRequestUrl}`, ...evidence];
}
