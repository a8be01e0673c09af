import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { MINUTE_MS } from "../../core/deadline.ts";
import { launchGit } from "./launcher.ts";

const DEADLINE_MS = 30 * MINUTE_MS;
const MAX_COMPLAINT_LENGTH = 4000;
/** The limit on output holds for complaints too. */
const MIN_BUFFER_BYTES = 1 << 20;

export interface GitOptions {
  input?: string | AsyncIterable<Uint8Array>;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  maxBytes?: number;
}

export class GitError extends Error {
  constructor(
    readonly exitCode: number | null,
    complaint: string,
  ) {
    super(complaint.trim() || `git ended with ${exitCode ?? "a signal"}`);
  }
}

export class OutputTooLarge extends Error {}

/** The process's environment, less whatever would point git at another repository or show it Drydock's keys. */
export const HOST_ENV: NodeJS.ProcessEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(DRYDOCK_|GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY)$)/.test(name),
    ),
  ),
  LC_ALL: "C",
  GIT_TERMINAL_PROMPT: "0",
  // For new mirrors. Git 3.0 is to make SHA-256 the default, into which nothing from GitHub can be fetched.
  GIT_DEFAULT_HASH: "sha1",
};

/** For work on a mirror, where the user's settings must not change a diff or sign a commit. */
export const ISOLATED_ENV = { ...HOST_ENV, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

export async function* streamGit(cwd: string, args: string[], options: GitOptions = {}): AsyncGenerator<Buffer> {
  const { input = "", env = ISOLATED_ENV, signal, maxBytes = Number.POSITIVE_INFINITY } = options;
  // In a session of its own, as the launcher is.
  const child = spawn("git", args, { cwd, env, signal, detached: true, timeout: DEADLINE_MS });
  const ended = once(child, "close") as Promise<[number | null]>;
  ended.catch(() => child.stdout.destroy());
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(-MAX_COMPLAINT_LENGTH);
  });
  // Broken input shows in git's own exit code.
  if (typeof input === "string") child.stdin.on("error", () => {}).end(input);
  else pipeline(Readable.from(input), child.stdin).catch(() => {});

  try {
    let bytes = 0;
    for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw tooLarge(args, maxBytes);
      yield chunk;
    }
    const [exitCode] = await ended;
    if (exitCode !== 0) throw new GitError(exitCode, complaint);
  } catch (error) {
    throw signal?.aborted ? signal.reason : error;
  } finally {
    child.kill();
  }
}

export async function gitBytes(cwd: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const { input = "", env = ISOLATED_ENV, signal, maxBytes = Number.POSITIVE_INFINITY } = options;
  if (typeof input !== "string") return buffer(streamGit(cwd, args, options));

  const command = { args, input, cwd, env, timeout: DEADLINE_MS, maxBuffer: Math.max(maxBytes + 1, MIN_BUFFER_BYTES) };
  const { code, stdout, stderr } = await launchGit(command, signal);
  if (stdout.length > maxBytes) throw tooLarge(args, maxBytes);
  if (typeof code === "string") throw new Error(`git could not be run: ${code}`);
  if (code !== 0) throw new GitError(code, stderr.toString().slice(-MAX_COMPLAINT_LENGTH));
  return stdout;
}

function tooLarge([name]: string[], maxBytes: number): OutputTooLarge {
  return new OutputTooLarge(`git ${name} printed more than ${maxBytes} bytes`);
}

export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString().trimEnd();
}

/** For commands whose failure is an answer: no such object, no common ancestor, a conflict. */
export async function gitOrNothing(cwd: string, args: string[]): Promise<string | undefined> {
  return git(cwd, args).catch((error: unknown) => {
    if (error instanceof GitError && error.exitCode === 1) return undefined;
    throw error;
  });
}

export function identityEnv(): NodeJS.ProcessEnv {
  const [name, email] = ["Drydock", "drydock@localhost"];
  return {
    ...ISOLATED_ENV,
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
  };
}
