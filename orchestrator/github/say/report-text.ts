import type { Row } from "../../../core/database/client.ts";
import { codeBlock, exactBlock, literal, safeMarkdown } from "../../../core/github/markdown.ts";
import { proofMarkdown, warningsMarkdown } from "../../../core/github/proof-markdown.ts";
import { proofOf } from "../../../core/tasks/proof.ts";
import { shorten } from "../../../core/text.ts";

export const MAX_PATCH_BYTES = 20_000;
const MAX_SUMMARY_LENGTH = 30_000;

/** One that is empty or false is left out. */
type Paragraph = string | false;

export interface ReportFacts {
  task: Row.Task & { result: Row.Result | null };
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

function paragraphs(facts: ReportFacts): Paragraph[] {
  const { task, mention } = facts;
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
    case "failed":
      return [...causeAfter("❌ **That failed.**", task), `${write("retry")} tries again.`];
    case "waiting":
      return waiting(facts, write);
    case "completed":
      return [
        ...outcome(facts),
        task.ciHeld &&
          `CI is held, because the agent read text from outside the project. Read the diff, then write ${write("run ci")}.`,
      ];
  }
}

/** A cause's first line is Drydock's own. The rest quotes a program or a command. */
function causeAfter(opening: string, { cause }: Row.Task): Paragraph[] {
  const [line = "", ...quoted] = (cause ?? "").split("\n");
  return [`${opening} ${literal(line)}`, quoted.length > 0 && codeBlock(shorten(quoted.join("\n"), 4000))];
}

function waiting({ task, run }: ReportFacts, write: (command: string) => string): Paragraph[] {
  const opening = "✋ **Waiting for you.**";
  const why = causeAfter(opening, task);
  const words = (text = ""): string => safeMarkdown(text, MAX_SUMMARY_LENGTH);
  switch (task.causeCode) {
    case "question":
      return [opening, words(task.cause ?? ""), `${write("<answer>")} answers.`];
    case "plan":
      return [...why, words(task.result?.summary), `${write("approve")} carries it out. Any other request revises it.`];
    case "permission":
      return [...why, `${write("approve")} runs it once. Any other request declines.`];
    case "packages":
      return [...why, `${write("approve")} installs them. Any other request declines.`];
    default:
      return [...why, words(run.selected?.summary), `${write("publish")} pushes it.`];
  }
}

function outcome({ task, run: { mode, selected, parent }, thread, patch }: ReportFacts): Paragraph[] {
  if (mode === "review") return ["✅ I have posted my review."];
  const summary = safeMarkdown(selected?.summary ?? "", MAX_SUMMARY_LENGTH);
  if (mode === "ask" || !selected?.commit || (!selected.changed && parent?.pushed !== false)) return [summary];

  const proof = proofOf(selected);
  const evidence = [warningsMarkdown(proof), proofMarkdown(proof, selected.commit, "")];
  if (mode === "triage")
    return [summary, exactBlock(patch, "diff"), "Drydock's own run of the tests, with that added:", ...evidence];
  if (task.pullNumber === thread) return [`✅ Pushed ${task.pushedHead}.`, summary, ...evidence];
  return [`✅ The pull request is ready: ${task.pullRequestUrl}`, ...evidence];
}
