import type { Proof } from "../../protocol/proof.ts";
import { shorten } from "../text.ts";
import { codeBlock, literal } from "./markdown.ts";

const MAX_WARNINGS = 10;

const VERDICTS: Record<Proof["verdict"], string> = {
  passed: "✅ **Tests passed**",
  no_worse: "🟡 **Tests are no worse than on the base**",
  failed: "❌ **Tests failed**",
  untested: "⚪ **Not tested**",
};

/** Empty when there is nothing to warn of. */
export function warningsMarkdown({ warnings }: Proof): string {
  const lines = warnings.slice(0, MAX_WARNINGS).map((warning) => `> - ${literal(shorten(warning, 400))}`);
  return lines.length ? ["> [!WARNING]", ...lines].join("\n") : "";
}

export function proofMarkdown(proof: Proof, commit: string, logExcerpt: string): string {
  const exit = proof.exitCode === null ? "" : `, with exit code ${proof.exitCode}`;
  const verdict = `${VERDICTS[proof.verdict]} on ${commit}${exit}.`;
  if (!proof.command) return verdict;
  const log = codeBlock(`$ ${shorten(proof.command, 500)}\n${logExcerpt}`);
  return `${verdict} Drydock ran them itself, in a fresh container with no network.\n\n<details><summary>The end of the log</summary>\n\n${log}\n\n</details>`;
}
