// The three servers: the orchestrator, a worker, and both in one process.
import type { AddressInfo } from "node:net";
import type Docker from "dockerode";
import type { FastifyInstance } from "fastify";
import { collectDefaultMetrics } from "prom-client";
import type { Config } from "../core/config.ts";
import { type Core, openCore } from "../core/core.ts";
import { MINUTE_MS, orAbort, withDeadline } from "../core/deadline.ts";
import { Failure, messageOf } from "../core/failure.ts";
import { startSweeping } from "../core/jobs/sweep.ts";
import { startRetention } from "../core/retention.ts";
import { keptRandom } from "../core/secrets.ts";
import { count } from "../core/text.ts";
import { lockDataFolder, makeDataFolder } from "../infra/data-folder.ts";
import { startEngine } from "../infra/engine.ts";
import { startPostgres } from "../infra/postgres.ts";
import { say, step } from "../infra/progress.ts";
import { ensureSandboxImage } from "../infra/sandbox-image.ts";
import { ensureProgram, GIT, GIT_LFS } from "../infra/system-packages.ts";
import { createApp } from "../orchestrator/app.ts";
import type { Probes } from "../orchestrator/routes/monitoring.ts";
import { type RunningWorker, startWorker } from "../worker/worker.ts";
import { offerLocalLogin } from "./client/logins.ts";
import { type Lifetime, serve } from "./lifetime.ts";

export function up(config: Config): Promise<void> {
  return serve(async (lifetime) => {
    await claimMachine(config, lifetime);
    const core = await connect(config, config.databaseUrl ?? (await embeddedDatabase(config, lifetime)), lifetime);
    const { concurrency, docker } = await work(core, lifetime);
    const adminToken = config.adminToken ?? (await keptRandom(config.dataDir, "admin-token", 24));
    const url = await orchestrate(core, adminToken, { Docker: () => docker.ping() }, lifetime);

    // A token that someone chose stays out of the logs. They can paste it.
    const link = `${config.publicUrl?.replace(/\/$/, "") ?? url}/${config.adminToken ? "" : `#token=${adminToken}`}`;
    console.log(`\nDrydock is ready, for ${count(concurrency, "task")} at a time. Open\n\n  ${link}\n`);
  });
}

export function orchestrator(config: Config): Promise<void> {
  const databaseUrl = shared(config.databaseUrl, "DRYDOCK_DATABASE_URL");
  const adminToken = shared(config.adminToken, "DRYDOCK_ADMIN_TOKEN");
  return serve(async (lifetime) => {
    makeDataFolder(config.dataDir);
    const url = await orchestrate(await connect(config, databaseUrl, lifetime), adminToken, {}, lifetime);
    console.log(`The orchestrator is ready at ${url}.`);
  });
}

export function worker(config: Config): Promise<void> {
  const databaseUrl = shared(config.databaseUrl, "DRYDOCK_DATABASE_URL");
  return serve(async (lifetime) => {
    await claimMachine(config, lifetime);
    const { concurrency, drain } = await work(await connect(config, databaseUrl, lifetime), lifetime);
    console.log(`The worker is ready, for ${count(concurrency, "task")} at a time.`);

    return async (hurry) => {
      say(`Draining, for ${count(config.drainMinutes, "minute")} at most. Ctrl-C or SIGINT hands the tasks back now.`);
      const timeIsUp = (): Error => new Error("The drain is over.");
      await withDeadline(hurry, config.drainMinutes * MINUTE_MS, timeIsUp, (limit) => orAbort(drain(), limit)).catch(
        () => {},
      );
    };
  });
}

function shared(value: string | undefined, variable: string): string {
  if (value) return value;
  throw new Failure(
    "bad_setting",
    `Set ${variable}, to the same value in every process. Or run \`drydock up\`, which needs none.`,
  );
}

async function claimMachine({ dataDir }: Config, { onStop }: Lifetime): Promise<void> {
  onStop((await lockDataFolder(dataDir)).release);
  await ensureProgram("git", GIT);
  // Most repositories do without it, and a task that needs it says so.
  await ensureProgram("git-lfs", GIT_LFS).catch((error: unknown) => say(messageOf(error)));
}

async function embeddedDatabase({ dataDir }: Config, { onStop }: Lifetime): Promise<string> {
  const postgres = await step("Starting PostgreSQL", () => startPostgres(dataDir));
  onStop(postgres.stop);
  return postgres.url;
}

async function connect(config: Config, databaseUrl: string, { onStop }: Lifetime): Promise<Core> {
  const core = await step("Opening the database", () => openCore(config, databaseUrl));
  onStop(core.close);
  // One task's stray rejection must not take the others down with the process.
  process.on("unhandledRejection", (err) => core.log.error({ err }, "a promise failed and nothing was waiting for it"));
  collectDefaultMetrics();
  onStop(startSweeping(core).stop);
  return core;
}

async function work(core: Core, { signal, onStop }: Lifetime): Promise<RunningWorker & { docker: Docker }> {
  const { docker, stop } = await step("Connecting to Docker", () => startEngine(core.config.dataDir));
  onStop(stop);
  const running = await startWorker(core, docker, await orAbort(ensureSandboxImage(docker, core.config), signal));
  onStop(running.stop);
  return { ...running, docker };
}

async function orchestrate(core: Core, token: string, probes: Probes, { onStop }: Lifetime): Promise<string> {
  const app = await createApp(core, token, probes);
  const url = await listen(app, core.config);
  onStop(() => app.close());
  onStop(startRetention(core).stop);
  onStop(offerLocalLogin(core.config.dataDir, { url, token }));
  return url;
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
