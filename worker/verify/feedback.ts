import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import type { Database, Row } from "../../core/database/client.ts";
import { readArtifact } from "../../core/tasks/artifacts.ts";
import { count } from "../../core/text.ts";
import { evadedTests } from "./judge/account.ts";
import { type Evidence, lastRun } from "./judge/evidence.ts";
import type { Judgement } from "./judge/judge.ts";

const LOG_LENGTH = 8000;
const CHECK_LOG_LENGTH = 3000;
const TESTS_WITH_MESSAGES = 10;
const TESTS_NAMED = 50;

function endOf(output: string, length: number): string {
  const log = stripVTControlCharacters(output).trimEnd();
  return log.length > length ? `…${log.slice(1 - length).toWellFormed()}` : log;
}

export async function endOfTestLog(db: Database, result: Row.Result, length: number): Promise<string> {
  return endOf(await text(readArtifact(db, result.id, "testLog")), length);
}

/** The output of every run on the result itself. */
export function fullLog({ result, rerun }: Evidence): string {
  const checks = Object.entries(result.checks).map(([name, { log }]) => `\n── Check: ${name} ──\n${log}`);
  return [result.log, rerun ? `\n── Second run ──\n${rerun.log}` : "", ...checks].join("");
}

/** What the agent is told when its result has broken something. */
export function repairRequest({ proof, broke }: Judgement, evidence: Evidence): string {
  const { command, exitCode, summary, checks } = proof;
  const details = broke.map(({ name, message }, index) =>
    message && index < TESTS_WITH_MESSAGES ? `${name}\n${message.replace(/^/gm, "    ")}` : name,
  );
  const failedChecks = checks.filter(({ verdict }) => verdict === "failed").map(({ name }) => name);
  const ending = exitCode ? ` with exit code ${exitCode}` : "";
  return [
    `Drydock ran the tests on your result in a fresh container, without ignored files that you made, and they failed${ending}. ${summary}`,
    list("These fail now, and did not on the base:", details),
    list(
      "These no longer run, and do not pass on your code. Bring them back, and make them pass:",
      evadedTests(evidence),
    ),
    list(
      "These fail on the base too. Leave them, unless they are your task:",
      proof.stillFailing.map(({ name }) => name),
    ),
    command && (exitCode !== 0 || broke.length) && `$ ${command}\n${endOf(lastRun(evidence).log, LOG_LENGTH)}`,
    ...failedChecks.map(
      (name) => `The check "${name}" says:\n${endOf(evidence.result.checks[name]?.log ?? "", CHECK_LOG_LENGTH)}`,
    ),
    "Fix the cause. If it is not your change, or is what the task asks for, change nothing and say so. Then describe your whole change again.",
  ]
    .filter(Boolean)
    .join("\n\n");
}

function list(heading: string, items: string[]): string {
  const more = items.length > TESTS_NAMED ? [count(items.length - TESTS_NAMED, "more test")] : [];
  return items.length
    ? [heading, ...[...items.slice(0, TESTS_NAMED), ...more].map((item) => `- ${item}`)].join("\n")
    : "";
}
