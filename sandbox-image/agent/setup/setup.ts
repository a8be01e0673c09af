// The calls that only a snapshot's container gets. There the agent process is a root who can write anywhere.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import type { Calls, Inputs } from "../../../protocol/channel.ts";
import { KIT, LOG_EDGE_BYTES } from "../../../protocol/channel-rules.ts";
import type { CommandOptions } from "../process/command.ts";
import { commandEnv, secrets } from "../process/env.ts";
import { HeadAndTail } from "../process/head-and-tail.ts";
import { killUserProcesses, writeAsUser } from "../process/user.ts";
import { state } from "../state.ts";
import { stopListening } from "../tunnel.ts";
import { watchReads } from "./reads.ts";

type Request<Name extends keyof Calls> = Parameters<Calls[Name]>[0];

const MAX_LEAKS = 10;
const FILE_CLOCK_LAG_MS = 20;
/** In memory, and so in no snapshot. */
const NEEDLES = "/dev/drydock-needles";
let secretsGivenAt = 0;
let inputs: (() => Promise<Inputs | null>) | undefined;

export async function runAsRoot(
  [file = "", ...args]: string[],
  { signal, onOutput }: Omit<CommandOptions, "edgeBytes">,
): Promise<{ exitCode: number }> {
  const env = { ...commandEnv(), PATH: process.env.PATH, HOME: "/root", USER: "root" };
  const child = spawn(`${KIT}/bin/${file}`, args, { cwd: "/", env, signal, stdio: ["ignore", "pipe", "pipe"] });
  const output = new HeadAndTail(LOG_EDGE_BYTES, (text) => text && onOutput(text));
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk: Buffer) => output.write(chunk));
  const [exitCode] = (await once(child, "close")) as [number | null];
  output.end();
  return { exitCode: exitCode ?? 1 };
}

export async function configure({ files, env, mirrorEnv }: Request<"configure">): Promise<void> {
  Object.assign(state, { env, mirrorEnv });
  await Promise.all(Object.entries(files).map(([path, base64]) => writeAsUser(path, Buffer.from(base64, "base64"))));
}

export async function beginSetup(request: Request<"beginSetup">): Promise<void> {
  inputs = request.watchReads ? await watchReads() : undefined;
  secretsGivenAt = Date.now() - FILE_CLOCK_LAG_MS;
  Object.assign(secrets, request.secrets);
}

export async function endSetup({ needles }: Request<"endSetup">): Promise<ReturnType<Calls["endSetup"]>> {
  // First, because the watcher ends with the other processes.
  const read = (await inputs?.()) ?? null;
  await killUserProcesses();
  stopListening();
  const exported = Object.entries(state.env).filter(([, value]) => needles.some((needle) => value.includes(needle)));
  const leaks = [...exported.map(([name]) => `the variable ${name}`), ...(await changedFilesThatHold(needles))];
  for (const name of Object.keys(secrets)) {
    delete secrets[name];
    // Empty and not unset, since Yarn and pnpm refuse an .npmrc that names a variable which is unset.
    if (!(name in commandEnv())) state.env[name] = "";
  }
  return { inputs: read, leaks: leaks.slice(0, MAX_LEAKS).map((leak) => leak.slice(0, 1000)) };
}

async function changedFilesThatHold(needles: string[]): Promise<string[]> {
  if (!needles.length) return [];
  writeFileSync(NEEDLES, needles.join("\n"), { mode: 0o600, flag: "wx" });
  const changed = ["/", "-xdev", "-type", "f", "-newerct", `@${secretsGivenAt / 1000}`];
  const search = [
    `${KIT}/bin/rg`,
    "--no-config",
    "--text",
    "--files-with-matches",
    "--fixed-strings",
    "--file",
    NEEDLES,
  ];
  const child = spawn(`${KIT}/bin/find`, [...changed, "-exec", ...search, "{}", "+"]);
  const [found, complaint, [, killedBy]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  rmSync(NEEDLES);
  // The exit code cannot tell a failure from a search that found nothing.
  if (complaint || killedBy) throw new Error(`The search for secrets failed: ${complaint || killedBy}`);
  return found.split("\n").filter(Boolean);
}
