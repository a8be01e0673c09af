import { runProgram } from "../process/user.ts";
import { GIT_DIR, git } from "./git.ts";

let refresh: Promise<unknown> | undefined;

/**
 * A new container's files all look touched to git, which then reads every one. Begun while the agent works,
 * that is over by the time its result is collected. A file that the agent changes meanwhile is simply not marked.
 */
export function refreshIndex(): void {
  // The agent's commands can kill it, and it would leave its lock behind.
  const unlock = (): Promise<unknown> => runProgram(["rm", "-f", `${GIT_DIR}/index.lock`]).catch(() => {});
  refresh ??= git(["update-index", "-q", "--refresh"]).catch(unlock);
}

export async function indexIsFree(): Promise<void> {
  await refresh;
}

/** For a caller that has had git read every file anyway. */
export function markIndexFresh(): void {
  refresh ??= Promise.resolve();
}
