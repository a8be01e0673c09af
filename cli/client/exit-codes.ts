import type { Task } from "../../protocol/task.ts";

export const EXIT = {
  error: 1,
  usage: 2,
  testsFailed: 3,
  untested: 4,
  failed: 5,
  cancelled: 6,
  waiting: 7,
  interrupted: 130,
  brokenPipe: 141,
} as const;

export const EXIT_HELP = `
Exit codes, for a command that waits for its task:
  0  completed, and the tests pass or are no worse than on the base; or there is nothing to test
  ${EXIT.testsFailed}  completed, but the tests fail
  ${EXIT.untested}  completed, but the repository's tests gave no verdict
  ${EXIT.failed}  the task failed
  ${EXIT.cancelled}  it was cancelled
  ${EXIT.waiting}  it is waiting for you
For any command, ${EXIT.error} is an error and ${EXIT.usage} is wrong usage.`;

/** For a task that is at rest. */
export function exitCodeOf({ status, result }: Task): number {
  if (status === "failed" || status === "cancelled" || status === "waiting") return EXIT[status];
  if (!result?.commit) return 0;
  if (result.proof.verdict === "failed") return EXIT.testsFailed;
  return result.proof.verdict === "untested" && result.proof.command !== null ? EXIT.untested : 0;
}
