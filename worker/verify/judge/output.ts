import { stripVTControlCharacters } from "node:util";
import type { Verdict } from "../../../protocol/proof.ts";
import type { ScriptRun } from "../../sandbox/scripts.ts";

/** Times, durations, addresses and temporary paths. */
const VARYING =
  /\d{4}-\d\d-\d\d[\dT:._Z-]*|\d\d:\d\d:\d\d[.\d]*|\b\d[\d.]* ?(?:[mµn]?s|secs?|seconds?)\b|duration_ms.*|0x[\da-f]+|\/tmp\/\S+/g;
const NO_PROGRAM = /No such file or directory|cannot open|not found|Cannot find module|Missing script|No rule to make/i;

export function steadyText(output: string): string {
  return stripVTControlCharacters(output).replace(VARYING, "").trim();
}

/** Whether a command failed for want of a script or a file, which a change may well be meant to bring. */
export function lacksProgram({ exitCode, log }: ScriptRun): boolean {
  return exitCode === 126 || exitCode === 127 || NO_PROGRAM.test(log);
}

/**
 * Whether a failure is evidently the base's own. Silence is no evidence. Nor is a failure that names a
 * file that the change touches, for then the agent may have been at work on it.
 */
export function failsAsBefore(base: ScriptRun, result: ScriptRun, changedPaths: string[]): boolean {
  const text = steadyText(result.log);
  return (
    base.exitCode === result.exitCode &&
    text !== "" &&
    text === steadyText(base.log) &&
    !lacksProgram(result) &&
    !changedPaths.some((path) => text.includes(path))
  );
}

/** A check that fails on both is no worse if the base printed each of its lines as often, whatever their numbers. */
export function checkVerdict(base: ScriptRun | undefined, result: ScriptRun): Verdict {
  if (result.exitCode === 0) return "passed";
  if (!base?.exitCode || result.exitCode === null || !result.log.trim()) return "failed";
  const known = new Map<string, number>();
  for (const line of findingsIn(base.log)) known.set(line, (known.get(line) ?? 0) + 1);
  for (const line of findingsIn(result.log)) known.set(line, (known.get(line) ?? 0) - 1);
  return [...known.values()].some((spare) => spare < 0) ? "failed" : "no_worse";
}

function findingsIn(log: string): string[] {
  const lines = steadyText(log).split("\n");
  return lines.map((line) => line.replace(/\d+|\s+|s\b/g, "")).filter(Boolean);
}
