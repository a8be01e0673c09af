import type Docker from "dockerode";
import pLimit from "p-limit";
import type { Core } from "../../core/core.ts";
import { MINUTE_MS, withDeadline } from "../../core/deadline.ts";
import { follow } from "../../core/environments/images.ts";
import { messageOf } from "../../core/failure.ts";
import type { Containers } from "../sandbox/containers.ts";
import type { Facts } from "./freshness.ts";
import type { SnapshotStore, Stored } from "./snapshot-store.ts";

const KEPT_FOR_EACH_REPOSITORY = 8;

export interface Shared {
  reference: string;
  facts: Facts;
}

interface Parts {
  id: string;
  core: Core;
  docker: Docker;
  containers: Containers;
  store: SnapshotStore;
}

/** Passes snapshots between workers through an image registry. It is a cache: whatever fails here is built instead. */
export class SnapshotRegistry {
  private readonly oneAtATime = pLimit(1);
  private readonly stopping = new AbortController();

  constructor(
    private readonly name: string,
    private readonly parts: Parts,
  ) {}

  /** Newest first. */
  async of(repositoryId: string): Promise<Shared[]> {
    const rows = await this.parts.core.db.sharedSnapshot.findMany({
      // The password is for this registry alone.
      where: { repositoryId, reference: { startsWith: `${this.name}@` } },
      orderBy: { builtAt: "desc" },
    });
    return rows.map(({ reference, factsJson }) => ({ reference, facts: JSON.parse(factsJson) }));
  }

  async pull(
    { reference, facts }: Shared,
    signal: AbortSignal,
    warn: (text: string) => void,
  ): Promise<Stored | undefined> {
    const { docker, containers, store } = this.parts;
    try {
      await this.transfer(signal, (options) => docker.pull(reference, options));
      // Saved again, it bears this worker's label, and so falls under this worker's budget.
      const sandbox = await containers.start(reference, signal);
      return await store.save(sandbox.container, facts).finally(sandbox.remove);
    } catch (error) {
      signal.throwIfAborted();
      warn(`The snapshot could not be pulled: ${messageOf(error)}`);
      return undefined;
    } finally {
      await this.forget(reference);
    }
  }

  /** In the background, since the task that built it has no need to wait. */
  push(stored: Stored): void {
    this.oneAtATime(() => this.upload(stored)).catch((err: unknown) => {
      if (!this.stopping.signal.aborted) this.parts.core.log.warn({ err }, "could not push a snapshot");
    });
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.oneAtATime(() => {});
  }

  private async upload({ image, ...facts }: Stored): Promise<void> {
    const { id, core, docker } = this.parts;
    const { repositoryId } = facts;
    // Each push takes the tag from the last, which the registry's own clean-up can then remove.
    const tag = `${repositoryId}-${id}`;
    await docker.getImage(image).tag({ repo: this.name, tag });
    const said = await this.transfer(this.stopping.signal, (options) =>
      docker.getImage(this.name).push({ ...options, tag }),
    ).finally(() => this.forget(`${this.name}:${tag}`));
    const digest = /digest: (sha256:\w+)/.exec(said)?.[1];
    if (!digest) throw new Error(`The engine named no digest: ${said}`);

    const row = { reference: `${this.name}@${digest}`, repositoryId, builtAt: new Date(facts.builtAt) };
    const { sharedSnapshot } = core.db;
    await sharedSnapshot.create({ data: { ...row, factsJson: JSON.stringify(facts) } });
    const old = await sharedSnapshot.findMany({
      where: { repositoryId },
      orderBy: { builtAt: "desc" },
      skip: KEPT_FOR_EACH_REPOSITORY,
    });
    await sharedSnapshot.deleteMany({ where: { reference: { in: old.map(({ reference }) => reference) } } });
  }

  /** Returns the last thing that the engine said. */
  private transfer(
    signal: AbortSignal,
    begin: (options: { abortSignal: AbortSignal; authconfig: Docker.AuthConfig }) => Promise<NodeJS.ReadableStream>,
  ): Promise<string> {
    const { setupMinutes, snapshotRegistryUser: username, snapshotRegistryPassword: password } = this.parts.core.config;
    const authconfig = { username, password, serveraddress: this.name.replace(/\/.*/, "") };
    const tooSlow = (): Error => new Error(`it took longer than ${setupMinutes} minutes`);
    return withDeadline(signal, setupMinutes * MINUTE_MS, tooSlow, async (abortSignal) => {
      let last = "";
      await follow(await begin({ abortSignal, authconfig }), (text) => {
        last = text || last;
      });
      return last;
    });
  }

  /** Takes a name off an image, which stays for as long as a snapshot needs it. */
  private async forget(name: string): Promise<void> {
    await this.parts.docker
      .getImage(name)
      .remove()
      .catch(() => {});
  }
}
