import { spawnSync } from "node:child_process";
import { accessSync, closeSync, constants, ftruncateSync, mkdirSync, openSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { Failure, messageOf } from "../core/failure.ts";
import { codeOf, isLinux, waitUntil } from "./processes.ts";

/** A process that was just killed keeps its lock until the kernel has torn it down. */
const PATIENCE_MS = 2000;
/** macOS and the BSDs lock as they open. Node passes the flag on but has no name for it. */
const O_EXLOCK = 0x20;

export interface FolderLock {
  release(): Promise<void>;
}

export function makeDataFolder(dataDir: string): void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    accessSync(dataDir, constants.W_OK);
  } catch (cause) {
    throw unusable(dataDir, cause);
  }
}

/** Creates the folder and claims it. The kernel holds the lock, so it ends with the process, however that ends. */
export async function lockDataFolder(dataDir: string): Promise<FolderLock> {
  makeDataFolder(dataDir);
  const file = join(dataDir, "drydock.lock");
  let descriptor: number | undefined;
  try {
    await waitUntil(async () => {
      descriptor = tryLock(file);
      return descriptor !== undefined;
    }, PATIENCE_MS);
  } catch (cause) {
    throw unusable(dataDir, cause);
  }
  if (descriptor === undefined) {
    throw new Failure(
      "data_folder_in_use",
      `Another Drydock (process ${readFileSync(file, "utf8")}) is using ${dataDir}. ` +
        "Stop it, or set DRYDOCK_DATA_DIR to another folder.",
    );
  }
  ftruncateSync(descriptor);
  writeSync(descriptor, String(process.pid));
  return {
    async release() {
      if (descriptor !== undefined) closeSync(descriptor);
      descriptor = undefined;
    },
  };
}

function unusable(dataDir: string, cause: unknown): Failure {
  const remedy = "Set DRYDOCK_DATA_DIR to a local folder that you can write to.";
  return new Failure("bad_data_folder", `Cannot use ${dataDir} for data (${messageOf(cause)}). ${remedy}`, { cause });
}

function tryLock(file: string): number | undefined {
  const flags = constants.O_RDWR | constants.O_CREAT;
  if (!isLinux) {
    try {
      return openSync(file, flags | O_EXLOCK | constants.O_NONBLOCK, 0o600);
    } catch (error) {
      if (codeOf(error) === "EAGAIN") return undefined;
      throw error;
    }
  }
  // Node has no flock(2). But a lock belongs to the open file, so one that a child takes stays with us.
  const descriptor = openSync(file, flags, 0o600);
  const { status, error, stderr } = spawnSync("flock", ["--nonblock", "0"], { stdio: [descriptor, "ignore", "pipe"] });
  if (status === 0) return descriptor;
  closeSync(descriptor);
  if (status === 1) return undefined;
  throw error ?? new Error(String(stderr).trim());
}
