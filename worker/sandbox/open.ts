import { orAbort } from "../../core/deadline.ts";
import { AgentName } from "../../protocol/task.ts";
import { openTunnel } from "../egress/tunnel.ts";
import { outdatesBuild } from "../prepare/freshness.ts";
import type { Client, Prepared } from "../prepare/prepare.ts";
import type { Stored } from "../prepare/snapshot-store.ts";
import type { Worker } from "../worker.ts";
import type { Channel } from "./channel.ts";
import { checkOut, type Place } from "./checkout.ts";
import type { Sandbox } from "./containers.ts";
import type { Stock } from "./pool.ts";
import { runRequired, runScript, ScriptFailure, type ScriptOptions, type Watcher } from "./scripts.ts";

/** The one way to get a sandbox for the agent, the tests or a terminal: from the snapshot, at a commit, ready to use. */
export async function openSandbox(
  prepared: Prepared<Client>,
  commit: string,
  purpose: "agent" | "test" | "terminal",
  watcher?: Watcher,
): Promise<Sandbox> {
  const { worker, job, environment, snapshot } = prepared;
  const { journal } = job;
  const { config } = worker.core;
  const source = purpose === "test" ? "test" : "setup";
  const options: ScriptOptions = {
    minutes: config.setupMinutes,
    ...(watcher ?? { signal: job.signal, onOutput: (text) => journal.event({ type: "log", source, text }) }),
  };
  const { signal } = options;
  const reserved = purpose === "agent" ? await takeForAgent(prepared, commit) : undefined;
  const sandbox = reserved?.sandbox ?? (await worker.containers.start(snapshot.image, signal));
  const { channel } = sandbox;
  try {
    const rebuilt =
      !reserved?.isReady &&
      (await moveTo(prepared, channel, commit, options).catch((error: unknown) => {
        if (purpose === "test" || !(error instanceof ScriptFailure)) throw error;
        journal.notice("warning", `The ${error.setting} command fails on this commit, so builds may be out of date.`);
        return true;
      }));
    await runRequired(channel, "start", environment.start, options).catch((error: unknown) => {
      // A terminal is where one finds out why.
      if (purpose !== "terminal" || !(error instanceof ScriptFailure)) throw error;
      journal.notice("warning", "The start command fails on this commit, so services may not be running.");
    });
    if (purpose === "test") return sandbox;

    await Promise.all([
      purpose === "agent" && (rebuilt || environment.start.length) && channel.call("baseline", null, { signal }),
      openTunnel(channel, { ...config, hosts: environment.allowedHosts }, (refusal) => journal.event(refusal)),
    ]);
    return sandbox;
  } catch (error) {
    await sandbox.remove();
    throw error;
  }
}

interface Started {
  sandbox: Sandbox;
  /** Whether it is already checked out and built. */
  isReady: boolean;
}

async function takeForAgent(prepared: Prepared<Client>, commit: string): Promise<Started | undefined> {
  const agent = AgentName.parse(prepared.job.run.task.agent);
  if (agent === "drydock") return takeReserved(prepared, commit);
  prepared.reservation?.cancel();
  const { startWithAgent } = await import("../outside/install.ts");
  return { sandbox: await startWithAgent(prepared, agent), isReady: false };
}

/** The sandbox that was reserved for this job, if it is at the commit or can be taken there. */
async function takeReserved(prepared: Prepared<Client>, commit: string): Promise<Started | undefined> {
  const { worker, job, repository, snapshot, commits, packages, reservation } = prepared;
  const stock = stockAt(prepared, commit);
  // Only the trusted commit in the repository's own snapshot is what another task could start from.
  if (commit === commits.trustedCommit && !packages.installed.length && !job.run.task.bare)
    worker.pool.want(repository.id, stock);

  const isReady = reservation?.key === stock.key;
  if (!isReady && reservation?.key !== plainStock(worker, snapshot).key) return void reservation?.cancel();
  const sandbox = reservation && (await orAbort(reservation.sandbox, job.signal));
  return sandbox && { sandbox, isReady };
}

/** Sandboxes that are checked out and built. `start` is left to the task, so that no service idles. */
function stockAt({ worker, repository, snapshot, commits, environment }: Place, commit: string): Stock {
  const place = { worker, repository, snapshot, commits, environment };
  const plain = plainStock(worker, snapshot);
  if (commit === snapshot.commit && commits.targetBranch === snapshot.branch && snapshot.refreshed) return plain;
  return {
    key: `${plain.key} at ${commit} on ${commits.targetBranch}`,
    async make(signal) {
      const sandbox = await plain.make(signal);
      try {
        const options = { minutes: worker.core.config.setupMinutes, signal, onOutput: () => {} };
        if (await moveTo(place, sandbox.channel, commit, options))
          await sandbox.channel.call("baseline", null, { signal });
        return sandbox;
      } catch (error) {
        await sandbox.remove();
        throw error;
      }
    },
  };
}

export function plainStock({ containers }: Worker, { image }: Stored): Stock {
  return { key: image, make: (signal) => containers.start(image, signal) };
}

/** Returns whether any of the repository's commands ran. */
async function moveTo(place: Place, channel: Channel, commit: string, options: ScriptOptions): Promise<boolean> {
  const { snapshot, environment } = place;
  await checkOut(channel, place, commit, options.signal);
  if (commit === snapshot.commit && snapshot.refreshed) return false;
  await rebuild(place, channel, commit, options);
  return environment.refresh.length + environment.sourceSetup.length > 0;
}

/** Brings builds up to date. Without a `refresh` of the repository's own, what its set-up built is built again. */
async function rebuild(place: Place, channel: Channel, commit: string, options: ScriptOptions): Promise<void> {
  const { repository, environment, snapshot } = place;
  const { refresh, ownRefresh, sourceSetup } = environment;
  await runRequired(channel, "refresh", refresh, options);
  if (ownRefresh || !sourceSetup.length) return;
  if (!outdatesBuild(snapshot, await repository.mirror.changes(snapshot.commit, commit))) return;

  options.onOutput("Files that setup used have changed, so it runs again: offline, and without its installs.\n");
  await runRequired(channel, "setup", sourceSetup, options).catch(async (error: unknown) => {
    if (error instanceof ScriptFailure && !(await isRepeatable(place, options))) {
      error.environmentFault =
        "Files that setup used have changed, and it cannot run again offline. " +
        "Set refresh in .drydock.yml to the commands that build from the source, or to none.";
    }
    throw error;
  });
}

/** Whether set-up runs a second time on its own commit. If so, a failure elsewhere is that other commit's. */
async function isRepeatable({ worker, environment, snapshot }: Place, options: ScriptOptions): Promise<boolean> {
  const { channel, remove } = await worker.containers.start(snapshot.image, options.signal);
  const quietly = { ...options, onOutput: () => {} };
  return (await runScript(channel, { commands: environment.sourceSetup }, quietly).finally(remove)).exitCode === 0;
}
