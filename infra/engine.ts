import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { Failure } from "../core/failure.ts";
import { type Connection, connectToFirst, connectToNamed, usualHosts } from "./engine-client.ts";
import { PrivateEngine } from "./private-engine.ts";
import { findProgram, isLinux } from "./processes.ts";
import { install, type Software } from "./system-packages.ts";

export const DOCKER: Software = { name: "Docker", apt: ["docker.io"] };

export interface Engine extends Connection {
  /** Stops the engine if it is Drydock's own. */
  stop(): Promise<void>;
}

/** The engine that answers, or else a private one. The caller holds the data folder's lock. */
export async function startEngine(dataDir: string): Promise<Engine> {
  const running = await findEngine(dataDir);
  if (running) return running;

  if (!findProgram("dockerd")) {
    await install(DOCKER);
    const startedBySystem = await findEngine(dataDir);
    if (startedBySystem) return startedBySystem;
  }
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const own = await PrivateEngine.of(dataDir);
  return { ...(await own.start()), stop: () => own.stop() };
}

/** Starts nothing. Undefined means that Drydock may start an engine of its own; where it may not, this fails. */
export async function findEngine(dataDir: string): Promise<Engine | undefined> {
  if (process.env.DOCKER_HOST) return borrowed(await connectToNamed(process.env.DOCKER_HOST));

  // A survivor comes first: it holds the containers that are to be cleaned up.
  const own = isLinux && existsSync(dataDir) ? await PrivateEngine.of(dataDir) : undefined;
  const survivor = await own?.find();
  if (own && survivor) return { ...survivor, stop: () => own.stop() };

  const usual = await connectToFirst(await usualHosts());
  if (usual) return borrowed(usual);
  if (isLinux) return undefined;
  throw new Failure("engine_unreachable", `No Docker engine answers, and every task needs one. ${howToGetAnEngine()}`);
}

function borrowed(connection: Connection): Engine {
  return { ...connection, stop: async () => {} };
}

function howToGetAnEngine(): string {
  if (process.platform !== "darwin") return "Set DOCKER_HOST to an engine that runs Linux containers.";
  const install = existsSync("/Applications/Docker.app") ? "" : "    brew install --cask docker-desktop\n";
  return `Run this, wait until Docker Desktop is up, and start again:\n${install}    open -a Docker`;
}
