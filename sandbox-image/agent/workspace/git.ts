import type { Readable } from "node:stream";
import { type ProgramOptions, runProgram, streamProgram, WORKSPACE } from "../process/user.ts";
import { LFS_FILTER } from "./lfs-filter.ts";

/**
 * Drydock's own view of the working files. The `.git` in the workspace is the agent's to use or break,
 * and has no say in the result.
 */
export const GIT_DIR = "/var/lib/drydock/git";
const NO_USER_CONFIG = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", LC_ALL: "C" };

/** With `protectHFS`, git refuses here each path that the worker would refuse. */
const SETTINGS = Object.entries({ ...LFS_FILTER, "core.protectHFS": "true" });
const OWN_CONFIG = {
  ...NO_USER_CONFIG,
  GIT_CONFIG_COUNT: String(SETTINGS.length),
  ...Object.fromEntries(SETTINGS.map(([key], index) => [`GIT_CONFIG_KEY_${index}`, key])),
  ...Object.fromEntries(SETTINGS.map(([, value], index) => [`GIT_CONFIG_VALUE_${index}`, value])),
};

/** Paths and contents are bytes. Held as Latin-1 strings, they survive splitting and joining unchanged. */
export type Bytes = string;

interface GitOptions {
  input?: Bytes | Readable;
  /** Use a throwaway index, and leave alone the one that tracks the working files. */
  scratchIndex?: boolean;
}

function programOptions({ input, scratchIndex }: GitOptions): ProgramOptions {
  const GIT_INDEX_FILE = `${GIT_DIR}/${scratchIndex ? "scratch-index" : "index"}`;
  return {
    input: typeof input === "string" ? Buffer.from(input, "latin1") : input,
    env: { ...OWN_CONFIG, GIT_DIR, GIT_WORK_TREE: WORKSPACE, GIT_INDEX_FILE },
  };
}

export async function git(args: string[], options: GitOptions = {}): Promise<Bytes> {
  return (await runProgram(["git", ...args], programOptions(options))).toString("latin1");
}

export async function gitId(args: string[], options?: GitOptions): Promise<string> {
  return (await git(args, options)).trim();
}

/** For output that `-z` separates. */
export async function gitList(args: string[], options?: GitOptions): Promise<Bytes[]> {
  return (await git(args, options)).split("\0").slice(0, -1);
}

export function gitStream(args: string[], options: GitOptions = {}): AsyncGenerator<Buffer> {
  return streamProgram(["git", ...args], programOptions(options));
}

/** Git on the workspace's own `.git`, or a submodule's. Those are there for the agent and for build tools. */
export function workspaceGit(args: string[], folder = "."): Promise<Buffer> {
  return runProgram(["git", "-C", folder, "-c", "core.hooksPath=/dev/null", ...args], { env: NO_USER_CONFIG });
}

export function nulTerminated(items: Bytes[]): Bytes {
  return items.map((item) => `${item}\0`).join("");
}
