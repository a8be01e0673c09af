import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import type { Database, Row } from "../../core/database/client.ts";
import { readArtifact } from "../../core/tasks/artifacts.ts";
import { proofOf } from "../../core/tasks/proof.ts";

const FEEDBACK_LOG_LENGTH = 12_000;

export async function endOfTestLog(db: Database, result: Row.Result, length: number): Promise<string> {
  const log = stripVTControlCharacters(await text(readArtifact(db, result.id, "testLog"))).trimEnd();
  return log.length > length ? `…${log.slice(1 - length).toWellFormed()}` : log;
}

/** What the agent is told when its result fails the tests. */
export async function repairRequest(db: Database, result: Row.Result): Promise<string> {
  const { command, exitCode, warnings } = proofOf(result);
  return [
    `Drydock ran the tests on your result in a fresh container, without ignored files that you made, and they failed${exitCode === null ? "" : ` with exit code ${exitCode}`}.`,
    ...warnings,
    `$ ${command}\n${await endOfTestLog(db, result, FEEDBACK_LOG_LENGTH)}`,
    "Fix the cause. If it is not your change, change nothing and say so. Then describe your whole change again.",
  ].join("\n\n");
}
