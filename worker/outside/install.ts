import { createReadStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import pLimit from "p-limit";
import { MINUTE_MS, orAbort } from "../../core/deadline.ts";
import { Failure } from "../../core/failure.ts";
import { KIT } from "../../protocol/channel.ts";
import type { Client, Prepared } from "../prepare/prepare.ts";
import type { Stored } from "../prepare/snapshot-store.ts";
import type { Sandbox } from "../sandbox/containers.ts";
import type { Adapter } from "./adapters/adapter.ts";
import { ADAPTERS, type OutsideAgentName } from "./adapters/index.ts";

const ARCHITECTURES: Record<string, "x64" | "arm64"> = { x86_64: "x64", aarch64: "arm64" };
const QUOTED_LOG_LENGTH = 1500;

/** So that tasks that start together install an agent once. */
const oneAtATime = pLimit(1);

/** Starts a sandbox from the snapshot with the agent laid over it. That layer is kept and swept as snapshots are. */
export async function startWithAgent(prepared: Prepared<Client>, name: OutsideAgentName): Promise<Sandbox> {
  const { worker, job, snapshot } = prepared;
  const { store, containers } = worker;
  const adapter = ADAPTERS[name];
  const owner = `${adapter.npmPackage("x64")} on ${snapshot.image}`;
  const find = async (): Promise<Stored | undefined> => {
    const [known] = store.of(owner);
    return known && (await store.stillExists(known)) ? known : undefined;
  };
  const make = (): Promise<Stored> => {
    job.journal.step(`Installing ${adapter.title}`);
    return orAbort(
      oneAtATime(async () => (await find()) ?? install(prepared, adapter, owner)),
      job.signal,
    );
  };
  const layer = store.lease((await find()) ?? (await make()));
  return containers.start(layer.image, job.signal).finally(layer.release);
}

async function install({ worker, job, snapshot }: Prepared<Client>, adapter: Adapter, owner: string): Promise<Stored> {
  const { signal, journal } = job;
  signal.throwIfAborted();
  journal.notice("info", `Installing ${adapter.title}. Later tasks on this snapshot reuse it.`);
  const { channel, container, remove } = await worker.containers.start(snapshot.image, signal);
  const folder = await mkdtemp(join(tmpdir(), "drydock-agent-"));
  try {
    const machine = (await channel.download({ stdoutOf: ["uname", "-m"] }, 100, text)).trim();
    const arch = ARCHITECTURES[machine];
    if (!arch)
      throw new Failure("agent_not_installed", `${adapter.title} has no build for ${machine}. Use another agent.`);
    const tarball = await download(adapter.npmPackage(arch), folder, worker.core.config.setupMinutes, signal);

    const { image: _, release: __, ...facts } = snapshot;
    return await worker.heavySlots(async () => {
      await container.putArchive(createReadStream(tarball), { path: KIT, abortSignal: signal });
      const baseBytes = await worker.store.sizeOf(snapshot);
      return worker.store.save(container, { ...facts, repositoryId: owner, builtAt: Date.now(), baseBytes });
    });
  } finally {
    await Promise.all([remove(), rm(folder, { recursive: true })]);
  }
}

/** This machine's npm knows its registry and proxy, checks the digest, and caches. It runs nothing of the package. */
async function download(name: string, folder: string, minutes: number, signal: AbortSignal): Promise<string> {
  const flags = [
    `--pack-destination=${folder}`,
    "--prefer-offline",
    "--ignore-scripts",
    "--loglevel=error",
    "--no-json",
  ];
  const options = { cwd: homedir(), cancelSignal: signal, timeout: minutes * MINUTE_MS, reject: false };
  const { failed, stdout, stderr, shortMessage } = await execa("npm", ["pack", name, ...flags], options);
  if (!failed) return join(folder, stdout.trim());
  throw new Failure(
    "agent_not_installed",
    `The worker could not download ${name}. Check that npm works there, then retry.\n${(stderr || shortMessage)?.slice(0, QUOTED_LOG_LENGTH)}`,
  );
}
