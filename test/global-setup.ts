import { mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { lockDataFolder } from "../infra/data-folder.ts";
import { startEngine } from "../infra/engine.ts";
import { startPostgres } from "../infra/postgres.ts";
import { isLinux, isRoot } from "../infra/processes.ts";
import { ensureSandboxImage } from "../infra/sandbox-image.ts";
import { ensureProgram, GIT, GIT_LFS } from "../infra/system-packages.ts";
import { hostConfiguration } from "../worker/prepare/host-config.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** For DOCKER_HOST. */
    dockerHost: string;
    /** For DRYDOCK_BASE_IMAGE: with it, a Drydock under test finds `sandboxImage` and builds nothing. */
    baseImage: string;
    sandboxImage: string;
    /** A superuser's URL, on which each test creates a database of its own. */
    databaseUrl: string;
    /** Asked for once, since pip takes half a second to say. */
    pipIndex: string;
  }
}

/** Kept between runs, so that a private engine builds the sandbox image only once. */
const ENGINE_FOLDER = isRoot ? "/var/lib/drydock-test" : join(homedir(), ".cache", "drydock-test");
/** Nothing listens there, so the base is made from Debian's packages and no registry is needed. That takes Linux. */
const BASE_IMAGE = isLinux ? "127.0.0.1:1/debian:trixie-slim" : "debian:trixie-slim";

export default async function setup({ provide }: TestProject): Promise<() => Promise<void>> {
  const cleanups: (() => Promise<void>)[] = [];
  const teardown = async (): Promise<void> => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup().catch(console.error);
  };

  try {
    await ensureProgram("git", GIT);
    await ensureProgram("git-lfs", GIT_LFS);
    await ensureProgram("redis-server", { name: "Redis", apt: ["redis-server"], brew: ["redis"] });
    if (isLinux) await ensureProgram("chromium", { name: "Chromium", apt: ["chromium"] });

    // Runs can share an engine that they were given, but not one that the first to finish would stop.
    if (!process.env.DOCKER_HOST) cleanups.push((await lockDataFolder(ENGINE_FOLDER)).release);
    const engine = await startEngine(ENGINE_FOLDER);
    cleanups.push(engine.stop);
    provide("dockerHost", engine.host);

    process.env.DRYDOCK_BASE_IMAGE ||= BASE_IMAGE;
    const baseImage = process.env.DRYDOCK_BASE_IMAGE;
    provide("baseImage", baseImage);
    provide("sandboxImage", await ensureSandboxImage(engine.docker, { baseImage }));

    const dataDir = await mkdtemp(join(tmpdir(), "drydock-test-"));
    cleanups.push(() => rm(dataDir, { recursive: true, force: true }));
    const postgres = await startPostgres(dataDir);
    cleanups.push(postgres.stop);
    provide("databaseUrl", postgres.url);
    provide("pipIndex", (await hostConfiguration()).mirrorEnv.PIP_INDEX_URL ?? "");
  } catch (error) {
    await teardown();
    throw error;
  }
  return teardown;
}
