import { constants, existsSync } from "node:fs";
import { access, statfs } from "node:fs/promises";
import { dirname } from "node:path";
import type Docker from "dockerode";
import { execa } from "execa";
import { Redis } from "ioredis";
import type { Config } from "../core/config.ts";
import { messageOf } from "../core/failure.ts";
import { DOCKER } from "./engine.ts";
import type { Connection } from "./engine-client.ts";
import { nodeProblem } from "./node-version.mjs";
import { findProgram, isRoot } from "./processes.ts";
import { findSandboxImage } from "./sandbox-image.ts";
import { GIT, howToInstall, type Software } from "./system-packages.ts";

const REDIS_TIMEOUT_MS = 10_000;
const OLDEST_GIT = "2.39";

/** What a check saw. A note is worth knowing, but does not keep tasks from running. */
export interface Finding {
  level: "ok" | "note" | "problem";
  message: string;
}

export const ok = (message: string): Finding => ({ level: "ok", message });
export const note = (message: string): Finding => ({ level: "note", message });
export const problem = (message: string): Finding => ({ level: "problem", message });

export function notInstalled(software: Software): Finding {
  return problem(`${software.name} is not installed. ${howToInstall(software)}.`);
}

export function checkNode(): Finding {
  const found = nodeProblem();
  return found ? problem(found) : ok(process.versions.node);
}

export async function checkGit(): Promise<Finding> {
  const { stdout, failed } = await execa("git", ["--version"], { reject: false });
  if (failed) return notInstalled(GIT);
  const version = stdout.replace("git version ", "");
  const isRecent = version.localeCompare(OLDEST_GIT, "en", { numeric: true }) >= 0;
  return isRecent
    ? ok(version)
    : problem(`${version} cannot merge without a working tree. Install ${OLDEST_GIT} or later.`);
}

export async function checkDisk({ dataDir, minFreeDiskMb }: Config): Promise<Finding> {
  let folder = dataDir;
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    await access(folder, constants.W_OK | constants.X_OK);
  } catch {
    return problem(`Cannot keep data in ${folder}. Set DRYDOCK_DATA_DIR to a folder that you can write to.`);
  }
  const { bavail, bsize } = await statfs(folder);
  const free = `${gigabytes(bavail * bsize)} free for ${dataDir}`;
  if (bavail * bsize >= minFreeDiskMb * 2 ** 20) return ok(free);
  return problem(`Only ${free}, less than DRYDOCK_MIN_FREE_DISK_MB. Free some space, or move DRYDOCK_DATA_DIR.`);
}

export async function checkRedis(url: string): Promise<Finding> {
  const redis = new Redis(url, {
    lazyConnect: true,
    retryStrategy: () => null,
    connectTimeout: REDIS_TIMEOUT_MS,
    commandTimeout: REDIS_TIMEOUT_MS,
  });
  // The promise only says that the connection closed. The event says why.
  let cause: unknown;
  redis.on("error", (error) => {
    cause ??= error;
  });
  try {
    await redis.connect();
    const info = await redis.info();
    const field = (name: string): string | undefined => new RegExp(`^${name}:(\\S+)`, "m").exec(info)?.[1];
    const [version, policy = "noeviction"] = [field("redis_version"), field("maxmemory_policy")];
    if (policy === "noeviction") return ok(`${version} at DRYDOCK_REDIS_URL`);
    return note(`${version}, but its policy ${policy} can drop jobs. Set maxmemory-policy to noeviction.`);
  } catch (error) {
    return problem(`Cannot use it (${messageOf(cause ?? error)}). Start it, or mend or unset DRYDOCK_REDIS_URL.`);
  } finally {
    redis.disconnect();
  }
}

export async function checkEngine(engine: Connection | undefined): Promise<Finding> {
  if (!engine) {
    if (!findProgram("dockerd")) return notInstalled(DOCKER);
    return note(`No engine is running. Drydock will start one of its own${isRoot ? "" : ", with sudo"}.`);
  }
  const info = await engine.docker.info();
  const name = `${info.ServerVersion} at ${engine.host}`;
  if (info.OSType !== "linux") return problem(`${name} runs ${info.OSType} containers. Switch it to Linux containers.`);

  const limits = { memory: info.MemoryLimit, CPU: info.CpuCfsQuota, process: info.PidsLimit };
  const ignored = Object.entries(limits).flatMap(([limit, enforced]) => (enforced ? [] : [limit]));
  if (ignored.length === 0) return ok(`${name}, with ${info.NCPU} CPUs and ${gigabytes(info.MemTotal)} of memory`);
  return problem(
    `${name} cannot enforce ${ignored.join(" or ")} limits. Enable those cgroup controllers; ` +
      "a rootless engine needs cgroup v2, and `Delegate=cpu memory pids` for systemd's user@.service.",
  );
}

export async function checkImage(docker: Docker | undefined, config: Config): Promise<Finding> {
  if (!docker) return note("Not checked, as no engine is running.");
  const id = await findSandboxImage(docker, config);
  return id ? ok(id.slice(0, 19)) : note(`Not built yet. The next start builds it on ${config.baseImage}.`);
}

function gigabytes(bytes: number): string {
  return `${(bytes / 2 ** 30).toFixed(1)} GB`;
}
