import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { doctor } from "../../cli/doctor.ts";
import { readConfig } from "../../core/config.ts";
import { ConnectionStore } from "../../core/connections.ts";
import { connectDatabase } from "../../core/database/client.ts";
import { migrate } from "../../core/database/migrations.ts";
import { openVault } from "../../core/keyring.ts";
import { lockDataFolder } from "../../infra/data-folder.ts";
import { findPostgres, startPostgres } from "../../infra/postgres.ts";
import { startGitHub } from "../support/github/index.ts";
import { CLOSED_ADDRESS } from "../support/loopback.ts";
import { startModel } from "../support/model.ts";
import { startRedis } from "../support/redis.ts";
import { privateFolder } from "./folder.ts";

async function consult(env: Record<string, string>): Promise<{ healthy: boolean; report: string }> {
  const defaults = { DRYDOCK_BASE_IMAGE: inject("baseImage"), DRYDOCK_GITHUB_API_URL: `http://${CLOSED_ADDRESS}` };
  vi.stubEnv("DOCKER_HOST", env.DOCKER_HOST ?? inject("dockerHost"));
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  try {
    const healthy = await doctor(readConfig({ ...defaults, ...env }));
    return { healthy, report: log.mock.calls.join("\n") };
  } finally {
    log.mockRestore();
    vi.unstubAllEnvs();
  }
}

async function started<T extends { close(): Promise<void> }>(starting: Promise<T>): Promise<T> {
  const server = await starting;
  onTestFinished(server.close);
  return server;
}

test("before the first start, asks only for a model, and creates nothing", async () => {
  const dataDir = join(privateFolder(), "data");
  const { healthy, report } = await consult({ DRYDOCK_DATA_DIR: dataDir });
  expect(healthy).toBe(false);
  expect(report.match(/^✗.*/gm)).toEqual([expect.stringContaining("DRYDOCK_MODEL")]);
  expect(existsSync(dataDir)).toBe(false);
});

test("checks what the dashboard saved, whether Drydock runs or not, and leaves it so", async () => {
  const [model, github] = await Promise.all([started(startModel()), started(startGitHub())]);
  const dataDir = privateFolder();
  const env = { DRYDOCK_DATA_DIR: dataDir, DRYDOCK_GITHUB_API_URL: github.apiUrl };
  const lock = await lockDataFolder(dataDir);
  const postgres = await startPostgres(dataDir);
  onTestFinished(postgres.stop);
  await migrate(postgres.url);
  const db = connectDatabase(postgres.url);
  const store = new ConnectionStore(readConfig(env), db, await openVault(readConfig(env), db));
  await store.save("models", {
    models: [{ model: "compatible/scripted", baseUrl: model.url, apiKeys: [model.apiKey] }],
  });
  await store.save("github", { token: github.token });
  await db.$disconnect();
  const allWell = { healthy: true, report: expect.stringMatching(/scripted answers\n.*belongs to operator/) };

  expect(await consult(env)).toEqual(allWell);
  expect(await findPostgres(dataDir)).toBe(postgres.url);

  await postgres.stop();
  await lock.release();
  expect(await consult(env)).toEqual(allWell);
  expect(await findPostgres(dataDir)).toBeUndefined();
});

test("accepts the user's own servers", async () => {
  const redis = await started(startRedis());
  const { report } = await consult({
    DRYDOCK_DATA_DIR: privateFolder(),
    DRYDOCK_DATABASE_URL: inject("databaseUrl"),
    DRYDOCK_REDIS_URL: redis.url,
  });
  expect(report).toMatch(/^✓ PostgreSQL .*DRYDOCK_DATABASE_URL\n✓ Redis/m);
});

test("goes on after each problem, names its remedy and shows no secret", async () => {
  const [model, github] = await Promise.all([started(startModel()), started(startGitHub())]);
  const { report } = await consult({
    DRYDOCK_DATA_DIR: privateFolder(),
    DRYDOCK_MIN_FREE_DISK_MB: String(2 ** 40),
    DRYDOCK_DATABASE_URL: `postgresql://user:hunter2@${CLOSED_ADDRESS}/drydock`,
    DRYDOCK_REDIS_URL: `redis://:hunter2@${CLOSED_ADDRESS}`,
    DOCKER_HOST: `tcp://${CLOSED_ADDRESS}`,
    DRYDOCK_MODEL: "compatible/scripted",
    DRYDOCK_MODEL_BASE_URL: model.url,
    DRYDOCK_MODEL_API_KEY: "hunter2",
    DRYDOCK_GITHUB_API_URL: github.apiUrl,
    DRYDOCK_GITHUB_TOKEN: "hunter2",
  });
  expect(report.match(/^✗.*/gm)).toEqual([
    expect.stringMatching(/Disk.*Free some space/),
    expect.stringMatching(/PostgreSQL.*DRYDOCK_DATABASE_URL.*ECONNREFUSED/),
    expect.stringMatching(/Redis.*ECONNREFUSED.*DRYDOCK_REDIS_URL/),
    expect.stringMatching(/Docker.*unset DOCKER_HOST/),
    expect.stringMatching(/Model.*key/),
    expect.stringMatching(/GitHub.*refused the token/),
  ]);
  expect(report).not.toContain("hunter2");
});
