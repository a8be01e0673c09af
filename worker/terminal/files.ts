import type { Database } from "../../core/database/client.ts";
import { Failure } from "../../core/failure.ts";
import { resultIdOf } from "../../core/tasks/files.ts";
import type { TerminalPlace } from "../../core/terminal/relay.ts";
import { RUN_INCLUDE } from "../jobs/held-job.ts";
import { addPackages } from "../packages/private-snapshot.ts";
import { pinnedCommits } from "../prepare/commits.ts";
import { type Client, prepareFor } from "../prepare/prepare.ts";
import type { Channel } from "../sandbox/channel.ts";
import { openSandbox } from "../sandbox/open.ts";
import type { Worker } from "../worker.ts";

export interface Files {
  commit: string;
  isResult: boolean;
}

interface Person {
  signal: AbortSignal;
  tell(type: "step" | "warning", text: string): void;
}

/** Opens a sandbox as the run did that made the task's result, at that result. Without one, at the latest start. */
export async function withTaskFiles(
  worker: Worker,
  place: TerminalPlace,
  { signal, tell }: Person,
  use: (channel: Channel, files: Files) => Promise<void>,
): Promise<void> {
  const { run, attempt } = await sourceOf(worker.core.db, place);
  const commits = run && pinnedCommits(run);
  if (!run || !commits) throw new Failure("conflict", "The task has no files yet. Wait until it has started.");

  // The task's own record is left alone.
  const journal: Client["journal"] = {
    step: (text) => tell("step", text),
    notice: (level, text) => level === "warning" && tell(level, text),
    event: (event) => event.type === "refused_host" && tell("warning", event.reason),
  };
  const plain = await prepareFor(worker, { run, attempt, signal, journal }, async ({ remote }) => {
    const { thread, sourceCommit } = run.task;
    if (thread && sourceCommit) await remote.fetchPull(thread, sourceCommit, signal);
    await remote.fetch([commits.startCommit, commits.baseCommit, commits.trustedCommit], signal);
    return commits;
  });
  const prepared = await addPackages(plain);
  try {
    const result = attempt?.result?.commit;
    const commit = result ?? commits.startCommit;
    tell("step", "Starting the sandbox");
    const { channel, remove } = await openSandbox(prepared, commit, "terminal");
    await use(channel, { commit, isResult: Boolean(result) }).finally(remove);
  } finally {
    prepared.snapshot.release();
  }
}

async function sourceOf(db: Database, place: TerminalPlace): Promise<Partial<Pick<Client, "run" | "attempt">>> {
  const id = await resultIdOf(db, place.taskId, place.attempt);
  const where = {
    taskId: place.taskId,
    ...(id ? { attempts: { some: { result: { id } } } } : { startCommit: { not: null } }),
  };
  const run = await db.run.findFirst({ where, orderBy: { id: "desc" }, include: RUN_INCLUDE });
  return { run: run ?? undefined, attempt: run?.attempts.find(({ result }) => result?.id === id) };
}
