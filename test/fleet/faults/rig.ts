import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startPostgres } from "../../../infra/postgres.ts";
import { clusterFolder } from "../../../infra/postgres-cluster.ts";
import { waitForExit } from "../../../infra/processes.ts";
import { testServices } from "../../support/drydock.ts";
import { createFleet } from "../../support/fleet.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { startGitHub } from "../../support/github/index.ts";
import { startModel } from "../../support/model.ts";
import { startRedis } from "../../support/redis.ts";
import { startOwnEngine } from "../own-engine.ts";

export const LEASE_MS = 6000;

export type Rig = Awaited<ReturnType<typeof buildRig>>;

/** Two orchestrators and three workers, on a Docker engine, a PostgreSQL and a Redis that nothing else uses. */
export async function buildRig(engineName: string) {
  const closing = <Part extends { close(): unknown }>(part: Part): Part => {
    onTestFinished(async () => void (await part.close()), 120_000);
    return part;
  };
  const [engine, postgres, redis, model, github] = await Promise.all([
    startOwnEngine(engineName).then(closing),
    startOwnPostgres().then(closing),
    startRedis().then(closing),
    startModel().then(closing),
    startGitHub().then(closing),
  ]);
  const services = { ...testServices(), dockerHost: engine.host, databaseUrl: postgres.url };
  const env = {
    DRYDOCK_REDIS_URL: redis.url,
    DRYDOCK_LEASE_SECONDS: String(LEASE_MS / 1000),
    DRYDOCK_CONCURRENCY: "3",
    DRYDOCK_GITHUB_WRITE_SECONDS: "0.01",
    DRYDOCK_GITHUB_POLL_SECONDS: "1",
  };
  const fleet = closing(await createFleet(services, { model, github, env }));
  const roles = ["orchestrator", "orchestrator", "worker", "worker", "worker"] as const;
  const members = await Promise.all(roles.map((role) => fleet.add(role)));
  return {
    engine,
    postgres,
    redis,
    model,
    github,
    fleet,
    orchestrators: members.slice(0, 2),
    workers: members.slice(2),
  };
}

async function startOwnPostgres() {
  const folder = temporaryFolder("postgres");
  chmodSync(folder, 0o711);
  const { url, stop } = await startPostgres(folder);
  return {
    url,
    stop,
    close: stop,
    start: () => startPostgres(folder),
    /** With no checkpoint, so that the next start has to replay the log. */
    async crash(): Promise<void> {
      const pid = Number.parseInt(readFileSync(join(clusterFolder(folder), "postmaster.pid"), "utf8"), 10);
      process.kill(pid, "SIGQUIT");
      await waitForExit(pid, 30_000);
    },
  };
}
