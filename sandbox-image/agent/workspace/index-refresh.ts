import { existsSync } from "node:fs";
import { runProgram } from "../process/user.ts";
import { GIT_DIR, git } from "./git.ts";

let refresh: Promise<unknown> | undefined;

/**
 * A new container's files all look touched to git, which then reads every one. Begun while the agent works,
 * that is over by the time its result is collected. A file that the agent changes meanwhile is simply not marked.
 */
export function refreshIndex(): void {
  refresh ??= git(["update-index", "-q", "--refresh"]).catch(() => {});
}

/** A git that was killed, by a command or at a limit, has left its lock behind. */
export async function freeIndex(): Promise<void> {
  await refresh;
  const locks = ["index", "scratch-index"].map((name) => `${GIT_DIR}/${name}.lock`).filter(existsSync);
  if (locks.length) await runProgram(["rm", "-f", ...locks]);
}

/** For a caller that has had git read every file anyway. */
export function markIndexFresh(): void {
  refresh ??= Promise.resolve();
}
