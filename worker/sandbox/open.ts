import { dialler } from "../egress/dialler.ts";
import { openTunnel } from "../egress/proxy.ts";
import type { Prepared } from "../prepare/prepare.ts";
import type { Sandbox } from "./containers.ts";
import { runRequired, type Watcher } from "./scripts.ts";

/** The one way to get a sandbox for the agent or the tests: from the snapshot, at a commit, ready to use. */
export async function openSandbox(
  prepared: Prepared,
  commit: string,
  purpose: "agent" | "test",
  watcher?: Watcher,
): Promise<Sandbox> {
  const { worker, job, repository, environment, snapshot } = prepared;
  const { journal } = job;
  const source = purpose === "agent" ? "setup" : "test";
  const { signal, onOutput }: Watcher = watcher ?? {
    signal: job.signal,
    onOutput: (text) => journal.event({ type: "log", source, text }),
  };
  const { config } = worker.core;
  const sandbox = await worker.containers.start(snapshot.image, signal);
  const { channel } = sandbox;
  try {
    if (commit !== snapshot.commit) {
      await channel.sendObjects(repository.mirror.pack(commit, snapshot.commit), signal);
      await channel.call("checkout", { commit }, { signal });
    }
    for (const setting of ["refresh", "start"] as const) {
      await runRequired(channel, setting, environment[setting], { minutes: config.setupMinutes, signal, onOutput });
    }
    if (purpose === "test") return sandbox;

    if (environment.refresh.length || environment.start.length) await channel.call("baseline", null, { signal });
    if (environment.allowedHosts.length) {
      const dial = dialler({ hosts: environment.allowedHosts, exceptions: config.egressAllow });
      await openTunnel(channel, dial, (reason) => journal.notice("warning", `A connection was refused: ${reason}`));
    }
    return sandbox;
  } catch (error) {
    await sandbox.remove();
    throw error;
  }
}
