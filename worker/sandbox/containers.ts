import { randomBytes } from "node:crypto";
import { dirname } from "node:path/posix";
import type { Duplex } from "node:stream";
import type Docker from "dockerode";
import type { Config } from "../../core/config.ts";
import { orAbort, withDeadline } from "../../core/deadline.ts";
import { Failure, messageOf } from "../../core/failure.ts";
import type { Log } from "../../core/log.ts";
import { AGENT_PATH, KIT } from "../../protocol/channel.ts";
import { Channel } from "./channel.ts";
import { socketPair } from "./socket-pair.ts";

export const INSTALL_LABEL = "drydock.install";
const START_DEADLINE_MS = 120_000;
const MEBIBYTE = 1 << 20;
/** What root needs to install packages and to search every file for secrets. Commands still get none. */
const SETUP_CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID"];

interface StartOptions {
  forSetup?: boolean;
  /** A container from which to copy the agent and its programs, for an image that lacks them. */
  kitFrom?: Docker.Container;
}

export interface EngineFacts {
  NCPU: number;
  MemTotal: number;
  CpuCfsQuota: boolean;
  DockerRootDir: string;
}

export interface Sandbox {
  channel: Channel;
  container: Docker.Container;
  /** Never fails: what it cannot remove, the sweep does. */
  remove(): Promise<void>;
}

/** Starts and removes this install's containers. */
export class Containers {
  private readonly live = new Map<string, () => Promise<void>>();

  constructor(
    private readonly docker: Docker,
    private readonly engine: EngineFacts,
    private readonly installId: string,
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  async start(image: string, signal: AbortSignal, { forSetup = false, kitFrom }: StartOptions = {}): Promise<Sandbox> {
    const name = `drydock-${randomBytes(8).toString("hex")}`;
    const container = this.docker.getContainer(name);
    const created = this.docker.createContainer({ name, ...this.specification(image, forSetup) });
    let channel: Channel | undefined;
    let removal: Promise<void> | undefined;
    const remove = (): Promise<void> => {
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

  private specification(image: string, forSetup: boolean): Docker.ContainerCreateOptions {
    const { sandboxMemoryMb, sandboxCpus, sandboxProcesses } = this.config;
    const memory = Math.min(sandboxMemoryMb * MEBIBYTE, this.engine.MemTotal);
    return {
      Image: image,
      Entrypoint: [`${KIT}/agent-node`],
      Cmd: [AGENT_PATH],
      User: "0",
      WorkingDir: "/",
      Healthcheck: { Test: ["NONE"] },
      // Any other name would not resolve, which breaks test suites that look it up.
      Hostname: "localhost",
      Labels: { [INSTALL_LABEL]: this.installId },
      // The container still gets a namespace with only loopback, but Docker skips its slow network set-up.
      NetworkDisabled: true,
      OpenStdin: true,
      StdinOnce: true,
      HostConfig: {
        NetworkMode: "none",
        CapDrop: ["ALL"],
        CapAdd: ["SETUID", "SETGID", "KILL", ...(forSetup ? SETUP_CAPABILITIES : [])],
        SecurityOpt: ["no-new-privileges"],
        Init: true,
        AutoRemove: true,
        // Stdout is the channel. Logged, it would put the repository and the transcript on the engine's disk.
        LogConfig: { Type: "none", Config: {} },
        Memory: memory,
        MemorySwap: memory,
        ShmSize: Math.floor(memory / 4),
        PidsLimit: sandboxProcesses,
        // A rootless engine often cannot limit CPU, and then refuses to be asked.
        NanoCpus: this.engine.CpuCfsQuota ? Math.round(Math.min(sandboxCpus, this.engine.NCPU) * 1e9) : undefined,
      },
    };
  }
}
