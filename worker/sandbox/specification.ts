import type Docker from "dockerode";
import type { Config } from "../../core/config.ts";
import { Failure } from "../../core/failure.ts";
import { AGENT_PATH, KIT } from "../../protocol/channel.ts";

export const MEBIBYTE = 1 << 20;
/** What root needs to install packages and to search every file for secrets. Commands still get none. */
const SETUP_CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID"];
/** Since version 23, Docker runs any containerd shim that is on its PATH, and does not list those. */
const SHIM = /^io\.containerd\.[\w.-]+\.v\d+$/;

export interface EngineFacts {
  NCPU: number;
  MemTotal: number;
  CpuCfsQuota: boolean;
  DockerRootDir: string;
  ServerVersion: string;
  Runtimes?: Record<string, unknown>;
}

/** Someone who asks for a stronger wall must never get the usual one without being told. */
export function requireRuntime({ sandboxRuntime }: Config, { Runtimes = {}, ServerVersion }: EngineFacts): void {
  const names = Object.keys(Runtimes);
  if (!sandboxRuntime || names.includes(sandboxRuntime)) return;
  if (SHIM.test(sandboxRuntime) && Number.parseInt(ServerVersion, 10) >= 23) return;
  throw new Failure(
    "bad_setting",
    `DRYDOCK_SANDBOX_RUNTIME: The Docker engine has no runtime ${sandboxRuntime}, only ${names.join(", ")}. Add it under "runtimes" in the engine's daemon.json, and restart the engine.`,
  );
}

/** All that a sandbox may and may not do. */
export function specification(config: Config, engine: EngineFacts, forSetup: boolean): Docker.ContainerCreateOptions {
  const { sandboxMemoryMb, sandboxCpus, sandboxProcesses, sandboxDiskMb, sandboxRuntime } = config;
  const memory = Math.min(sandboxMemoryMb * MEBIBYTE, engine.MemTotal);
  const fileBytes = sandboxDiskMb * MEBIBYTE;
  return {
    Entrypoint: [`${KIT}/agent-node`],
    Cmd: [AGENT_PATH],
    User: "0",
    WorkingDir: "/",
    Healthcheck: { Test: ["NONE"] },
    // Any other name would not resolve, which breaks test suites that look it up.
    Hostname: "localhost",
    // The container still gets a namespace with only loopback, but Docker skips its slow network set-up.
    NetworkDisabled: true,
    OpenStdin: true,
    StdinOnce: true,
    HostConfig: {
      Runtime: sandboxRuntime,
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
      Ulimits: [
        // One call can make a file of any size, faster than any watch could see it.
        { Name: "fsize", Soft: fileBytes, Hard: fileBytes },
        { Name: "core", Soft: 0, Hard: 0 },
      ],
      // A rootless engine often cannot limit CPU, and then refuses to be asked.
      NanoCpus: engine.CpuCfsQuota ? Math.round(Math.min(sandboxCpus, engine.NCPU) * 1e9) : undefined,
    },
  };
}
