import { randomBytes } from "node:crypto";
import { dirname } from "node:path/posix";
import type { Duplex } from "node:stream";
import type Docker from "dockerode";
import type { Config } from "../../core/config.ts";
import { orAbort, withDeadline } from "../../core/deadline.ts";
import { Failure, messageOf } from "../../core/failure.ts";
import type { Log } from "../../core/log.ts";
import { KIT } from "../../protocol/channel.ts";
import { freeDiskMb } from "../fleet/capacity.ts";
import { Turnstile } from "../fleet/turnstile.ts";
import { Channel } from "./channel.ts";
import { MemoryKills } from "./memory-kills.ts";
import { socketPair } from "./socket-pair.ts";
import { type EngineFacts, MEBIBYTE, requireRuntime, specification } from "./specification.ts";
import { Watch } from "./watch.ts";

export const INSTALL_LABEL = "drydock.install";
const START_DEADLINE_MS = 120_000;

interface StartOptions {
  forSetup?: boolean;
  /** A container from which to copy the agent and its programs, for an image that lacks them. */
  kitFrom?: Docker.Container;
}

export type { EngineFacts };

export interface Sandbox {
  channel: Channel;
  container: Docker.Container;
  /** Never fails: what it cannot remove, the sweep does. */
  remove(): Promise<void>;
}

/** Starts and removes this install's containers. */
export class Containers {
  readonly starting: Turnstile;
  private readonly live = new Map<string, () => Promise<void>>();
  private readonly watches = new Map<string, Watch>();
  private readonly memoryKills: MemoryKills;

  constructor(
    private readonly docker: Docker,
    private readonly engine: EngineFacts,
    private readonly installId: string,
    private readonly config: Config,
    private readonly log: Log,
  ) {
    requireRuntime(config, engine);
    this.starting = new Turnstile(engine.NCPU);
    this.memoryKills = new MemoryKills(docker, `${INSTALL_LABEL}=${installId}`, (name) =>
      this.watches.get(name)?.noteMemoryKill(),
    );
  }

  start(image: string, signal: AbortSignal, options: StartOptions = {}): Promise<Sandbox> {
    return this.starting.pass(() => this.startNow(image, signal, options), signal);
  }

  private async startNow(
    image: string,
    signal: AbortSignal,
    { forSetup = false, kitFrom }: StartOptions,
  ): Promise<Sandbox> {
    const name = `drydock-${randomBytes(8).toString("hex")}`;
    const container = this.docker.getContainer(name);
    const created = this.docker.createContainer({
      name,
      Image: image,
      Labels: { [INSTALL_LABEL]: this.installId },
      ...specification(this.config, this.engine, forSetup),
    });
    this.memoryKills.listen();
    let channel: Channel | undefined;
    let removal: Promise<void> | undefined;
    const remove = (): Promise<void> => {
      this.watches.get(name)?.stop();
      this.watches.delete(name);
      channel?.close();
      removal ??= created
        .then(
          () => this.remove(container),
          () => {},
        )
        .finally(() => this.live.delete(name));
      return removal;
    };
    this.live.set(name, remove);

    const launch = async (): Promise<Channel> => {
      await created;
      if (kitFrom) await container.putArchive(await kitFrom.getArchive({ path: KIT }), { path: dirname(KIT) });
      channel = new Channel(...(await Promise.all([this.attach(name), socketPair()])));
      await container.start();
      if (!removal) this.watches.set(name, this.watch({ channel, container, remove }));
      return channel;
    };
    try {
      const tooSlow = (): Error => new Error("the engine did not answer");
      return {
        container,
        remove,
        channel: await withDeadline(signal, START_DEADLINE_MS, tooSlow, (limit) => orAbort(launch(), limit)),
      };
    } catch (error) {
      void remove();
      signal.throwIfAborted();
      throw new Failure(
        "docker_failed",
        `Docker could not start a container: ${messageOf(error)}. Run drydock doctor, then retry.`,
      );
    }
  }

  /** Removes this install's containers that no job here is using: those of a worker that was killed. */
  async sweep(): Promise<void> {
    const labelled = await this.docker.listContainers({
      all: true,
      filters: { label: [`${INSTALL_LABEL}=${this.installId}`] },
    });
    const strays = labelled.filter(({ Names }) => !Names.some((name) => this.live.has(name.slice(1))));
    await Promise.all(strays.map(({ Id }) => this.remove(this.docker.getContainer(Id))));
  }

  async removeAll(): Promise<void> {
    await Promise.all(Array.from(this.live.values(), (remove) => remove()));
    this.memoryKills.stop();
  }

  private watch({ channel, container, remove }: Sandbox): Watch {
    const watch = new Watch(
      {
        writtenMb: async () =>
          (((await container.inspect({ size: true } as object)) as { SizeRw?: number }).SizeRw ?? 0) / MEBIBYTE,
        processes: async () => (await container.stats({ stream: false, "one-shot": true })).pids_stats?.current ?? 0,
        freeMb: () => freeDiskMb(this.config, this.engine),
        crowd: () => this.watches.size,
        halt: (cause) => channel.halt(cause),
        remove,
      },
      this.config,
    );
    channel.explain = (error) => watch.explain(error);
    return watch;
  }

  /** dockerode's own `attach` sends a body, which can arrive as the first bytes of the container's stdin. */
  private attach(name: string): Promise<Duplex> {
    const path = `/containers/${name}/attach?stream=1&stdin=1&stdout=1&stderr=1`;
    const request = { path, method: "POST", file: Buffer.alloc(0), hijack: true, isStream: true, statusCodes: {} };
    return new Promise((resolve, reject) =>
      this.docker.modem.dial(request, (error, stream) => (error ? reject(error) : resolve(stream as Duplex))),
    );
  }

  private async remove(container: Docker.Container): Promise<void> {
    try {
      await container.remove({ force: true, v: true });
    } catch (err) {
      const { statusCode } = err as { statusCode?: number };
      // 409: Docker is already removing it, because its stdin was closed.
      if (statusCode === 409) await container.wait({ condition: "removed" }).catch(() => {});
      else if (statusCode !== 404) this.log.warn({ err }, "could not remove a container");
    }
  }
}
