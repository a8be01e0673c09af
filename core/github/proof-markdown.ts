import { type CheckResult, type Proof, TEST_LISTS, type TestList } from "../../protocol/proof.ts";
import { shorten } from "../text.ts";
import { codeBlock, literal } from "./markdown.ts";

const MAX_WARNINGS = 12;
const MAX_CHECKS = 20;
/** For each list. With the warnings and the log, all six leave room for the summaries. */
const MAX_LIST_LENGTH = 1500;

const VERDICTS: Record<Proof["verdict"], string> = {
  passed: "✅ **Tests passed**",
  no_worse: "🟡 **Tests are no worse than on the base**",
  failed: "❌ **Tests failed**",
  untested: "⚪ **Not tested**",
};

const CHECKS: Record<CheckResult["verdict"], string> = {
  passed: "passed",
  no_worse: "fails, as on the base",
  failed: "**failed**",
  untested: "did not run",
};

const TITLES: Record<TestList, string> = {
  fixed: "Fail without this change, pass with it",
  broke: "Newly failing",
  stillFailing: "Failing on the base too",
  added: "Added",
  removed: "Removed or skipped",
  flaky: "Flaky",
};

/** Empty when there is nothing to warn of. */
export function warningsMarkdown({ warnings }: Proof): string {
  const lines = warnings.slice(0, MAX_WARNINGS).map((warning) => `> - ${shorten(literal(shorten(warning, 400)), 500)}`);
  if (warnings.length > MAX_WARNINGS) lines.push(`> - And ${warnings.length - MAX_WARNINGS} more.`);
  return lines.length ? ["> [!WARNING]", ...lines].join("\n") : "";
}

export function proofMarkdown(proof: Proof, commit: string, logExcerpt: string): string {
  const { verdict, exitCode, command, summary, partial, checks } = proof;
  const exit = exitCode === null ? "" : `, with exit code ${exitCode}`;
  const how = command ? " Drydock ran them itself, in a fresh container with no network." : "";
  return [
    `${VERDICTS[verdict]}${partial ? " (partial)" : ""} on ${commit}${exit}.${how}`,
    summary && literal(shorten(summary, 1200)),
    checks
      .slice(0, MAX_CHECKS)
      .map((check) => `- Check ${literal(check.name)}: ${CHECKS[check.verdict]}`)
      .join("\n"),
    ...TEST_LISTS.map((list) => listMarkdown(proof, list)),
    command && details("The end of the log", `$ ${shorten(command, 500)}\n${logExcerpt}`),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** In a code block, where a name is only text: it links nowhere and mentions nobody. */
function listMarkdown(proof: Proof, list: TestList): string {
  const total = proof.totals[list];
  const lines: string[] = [];
  let room = MAX_LIST_LENGTH;
  for (const { name } of proof[list]) {
    room -= name.length + 1;
    if (room >= 0) lines.push(name);
  }
  if (total > lines.length) lines.push(`… and ${(total - lines.length).toLocaleString("en")} more`);
  const isOpen = list === "fixed" || list === "broke";
  return total ? details(`${TITLES[list]} (${total.toLocaleString("en")})`, lines.join("\n"), isOpen) : "";
}

function details(title: string, text: string, isOpen = false): string {
  return `<details${isOpen ? " open" : ""}><summary>${title}</summary>\n\n${codeBlock(text)}\n\n</details>`;
}
