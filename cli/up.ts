import type { AddressInfo } from "node:net";
import type { FastifyInstance } from "fastify";
import type { Config } from "../core/config.ts";
import { openCore } from "../core/core.ts";
import { orAbort } from "../core/deadline.ts";
import { Failure, messageOf } from "../core/failure.ts";
import { keptRandom } from "../core/secrets.ts";
import { count } from "../core/text.ts";
import { lockDataFolder } from "../infra/data-folder.ts";
import { startEngine } from "../infra/engine.ts";
import { startPostgres } from "../infra/postgres.ts";
import { say, step } from "../infra/progress.ts";
import { ensureSandboxImage } from "../infra/sandbox-image.ts";
import { ensureProgram, GIT, GIT_LFS } from "../infra/system-packages.ts";
import { createApp } from "../orchestrator/app.ts";
import { startWorker } from "../worker/worker.ts";

const STOP_DEADLINE_MS = 30_000;

type Cleanup = () => Promise<unknown>;

/** Runs every part of Drydock in this process, and stops all that it started, last first. */
export async function up(config: Config): Promise<void> {
  const interrupted = new AbortController();
  // Ctrl-C comes twice under npm, so a second signal must not cut the clean-up short.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interrupted.abort());
  for (const output of [process.stdout, process.stderr]) output.on("error", () => {});

  const cleanups: Cleanup[] = [];
  try {
    await start(config, interrupted.signal, (cleanup) => {
      cleanups.unshift(cleanup);
      interrupted.signal.throwIfAborted();
    });
    await orAbort(new Promise(() => {}), interrupted.signal);
  } catch (error) {
    if (!interrupted.signal.aborted) throw error;
    say("Stopping. Tasks under way go on at the next start.");
  } finally {
    for (const cleanup of cleanups) {
      await orAbort(cleanup(), AbortSignal.timeout(STOP_DEADLINE_MS)).catch((error: unknown) =>
        say(`A part did not stop cleanly: ${messageOf(error)}`),
      );
    }
  }
}

async function start(config: Config, signal: AbortSignal, onStop: (cleanup: Cleanup) => void): Promise<void> {
  const { dataDir } = config;
  const lock = await lockDataFolder(dataDir);
  onStop(() => lock.release());
  await ensureProgram("git", GIT);
  // Most repositories do without it, and a task that needs it says so.
  await ensureProgram("git-lfs", GIT_LFS).catch((error: unknown) => say(messageOf(error)));

  let { databaseUrl } = config;
  if (!databaseUrl) {
    const postgres = await step("Starting PostgreSQL", () => startPostgres(dataDir));
    onStop(() => postgres.stop());
    databaseUrl = postgres.url;
  }
  const core = await step("Opening the database", () => openCore(config, databaseUrl));
  onStop(() => core.close());
  // One task's stray rejection must not take the others down with the process.
  process.on("unhandledRejection", (err) => core.log.error({ err }, "a promise failed and nothing was waiting for it"));

  const engine = await step("Connecting to Docker", () => startEngine(dataDir));
  onStop(() => engine.stop());
  const image = await orAbort(ensureSandboxImage(engine.docker, config), signal);

  const adminToken = config.adminToken ?? (await keptRandom(dataDir, "admin-token", 24));
  const app = await createApp(core, adminToken, { Docker: () => engine.docker.ping() });
  const worker = await startWorker(core, engine.docker, image);
  onStop(() => worker.stop());
  const url = await listen(app, config);
  onStop(() => app.close());

  // A token that someone chose stays out of the logs. They can paste it.
  const link = `${config.publicUrl?.replace(/\/$/, "") ?? url}/${config.adminToken ? "" : `#token=${adminToken}`}`;
  console.log(`\nDrydock is ready, for ${count(worker.concurrency, "task")} at a time. Open\n\n  ${link}\n`);
}

async function listen(app: FastifyInstance, { host, port }: Config): Promise<string> {
  await app.listen({ host, port }).catch((error: unknown) => {
    throw new Failure(
      "cannot_listen",
      `Cannot listen on ${host}:${port} (${messageOf(error)}). Set DRYDOCK_PORT or DRYDOCK_HOST.`,
    );
  });
  const reachable = ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${(app.server.address() as AddressInfo).port}`;
}
