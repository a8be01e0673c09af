import { openTunnel } from "../egress/tunnel.ts";
import { outdatesBuild } from "../prepare/freshness.ts";
import type { Prepared } from "../prepare/prepare.ts";
import type { Channel } from "./channel.ts";
import type { Sandbox } from "./containers.ts";
import { runRequired, runScript, ScriptFailure, type ScriptOptions, type Watcher } from "./scripts.ts";

/** The one way to get a sandbox for the agent or the tests: from the snapshot, at a commit, ready to use. */
export async function openSandbox(
  prepared: Prepared,
  commit: string,
  purpose: "agent" | "test",
  watcher?: Watcher,
): Promise<Sandbox> {
  const { worker, job, environment, snapshot } = prepared;
  const { journal } = job;
  const { config } = worker.core;
  const source = purpose === "agent" ? "setup" : "test";
  const options: ScriptOptions = {
    minutes: config.setupMinutes,
    ...(watcher ?? { signal: job.signal, onOutput: (text) => journal.event({ type: "log", source, text }) }),
  };
  const { signal } = options;
  const sandbox = await worker.containers.start(snapshot.image, signal);
  const { channel } = sandbox;
  try {
    await checkOut(prepared, channel, commit, signal);
    const rebuilds = commit !== snapshot.commit || !snapshot.refreshed;
    if (rebuilds) {
      await rebuild(prepared, channel, commit, options).catch((error: unknown) => {
        if (purpose === "test" || !(error instanceof ScriptFailure)) throw error;
        journal.notice("warning", `The ${error.setting} command fails on this commit, so builds may be out of date.`);
      });
    }
    await runRequired(channel, "start", environment.start, options);
    if (purpose === "test") return sandbox;

    const { refresh, sourceSetup, start, allowedHosts: hosts } = environment;
    const ranCommands = start.length || (rebuilds && refresh.length + sourceSetup.length);
    await Promise.all([
      ranCommands && channel.call("baseline", null, { signal }),
      openTunnel(channel, { ...config, hosts }, (refusal) => journal.event(refusal)),
    ]);
    return sandbox;
  } catch (error) {
    await sandbox.remove();
    throw error;
  }
}

/** A snapshot serves other commits and branches than its own. Where it is all the same, this costs nothing. */
async function checkOut(prepared: Prepared, channel: Channel, commit: string, signal: AbortSignal): Promise<void> {
  const { repository, snapshot, commits } = prepared;
  const { mirror } = repository;
  const branch = commits.targetBranch === snapshot.branch ? undefined : commits.targetBranch;
  if (commit === snapshot.commit && !branch) return;
  const tags = commits.trustedCommit === snapshot.commit ? undefined : await mirror.tagsIn(commit);
  await channel.sendObjects(mirror.pack(commit, snapshot.commit, tags), signal);
  await channel.call("checkout", { commit, branch, tags }, { signal });
}

/** Brings builds up to date. Without a `refresh` of the repository's own, what its set-up built is built again. */
async function rebuild(prepared: Prepared, channel: Channel, commit: string, options: ScriptOptions): Promise<void> {
  const { repository, environment, snapshot } = prepared;
  const { refresh, ownRefresh, sourceSetup } = environment;
  await runRequired(channel, "refresh", refresh, options);
  if (ownRefresh || !sourceSetup.length) return;
  if (!outdatesBuild(snapshot, await repository.mirror.changes(snapshot.commit, commit))) return;

  options.onOutput("Files that setup used have changed, so it runs again: offline, and without its installs.\n");
  await runRequired(channel, "setup", sourceSetup, options).catch(async (error: unknown) => {
    if (error instanceof ScriptFailure && !(await isRepeatable(prepared, options))) {
      error.environmentFault =
        "Files that setup used have changed, and it cannot run again offline. " +
        "Set refresh in .drydock.yml to the commands that build from the source, or to none.";
    }
    throw error;
  });
}

/** Whether set-up runs a second time on its own commit. If so, a failure elsewhere is that other commit's. */
async function isRepeatable({ worker, environment, snapshot }: Prepared, options: ScriptOptions): Promise<boolean> {
  const { channel, remove } = await worker.containers.start(snapshot.image, options.signal);
  const quietly = { ...options, onOutput: () => {} };
  return (await runScript(channel, { commands: environment.sourceSetup }, quietly).finally(remove)).exitCode === 0;
}
