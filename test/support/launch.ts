import { randomBytes } from "node:crypto";
import { chmodSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Client } from "../../protocol/client.ts";
import { removeFolder, temporaryFolder } from "./folders.ts";
import { CLOSED_ADDRESS, freePort } from "./loopback.ts";
import { type Environment, serverProcess } from "./process.ts";
import { createDatabase, dockerObjects, type Services } from "./services.ts";
import { taskHelpers } from "./tasks.ts";

const ROOT = dirname(createRequire(import.meta.url).resolve("drydock/package.json"));
export const CLI = join(ROOT, "dist/cli/main.js");

const INHERITED = ["PATH", "HOME", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO"];

/** The first start on an engine builds the sandbox image. */
const START_TIMEOUT_MS = 300_000;

export type Role = "up" | "orchestrator" | "worker";

export interface DrydockOptions {
  /** The command to run. A worker answers only `/healthz` and `/metrics` at its `url`. */
  role?: Role;
  model?: { url: string; apiKey: string };
  github?: { apiUrl: string; token: string };
  /** Laid over the defaults. `undefined` removes one. */
  env?: Environment;
}

export type Drydock = Awaited<ReturnType<typeof launchDrydock>>;

/** Runs the built product as users do, as an install of its own. It needs no test runner, so benchmarks use it too. */
export async function launchDrydock(services: Services, options: DrydockOptions = {}) {
  const { role = "up", model, github, env: overrides = {} } = options;
  const dataDir = temporaryFolder("data");
  // Under root, the embedded PostgreSQL runs as another user, who has to pass through.
  chmodSync(dataDir, 0o711);
  const database = "DRYDOCK_DATABASE_URL" in overrides ? undefined : await createDatabase(services.databaseUrl);
  const port = String(await freePort());
  const env: Environment = {
    ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
    ...services.thrift?.env,
    DOCKER_HOST: services.dockerHost,
    DRYDOCK_DATA_DIR: dataDir,
    DRYDOCK_PORT: port,
    DRYDOCK_WORKER_PORT: role === "worker" ? port : undefined,
    DRYDOCK_ADMIN_TOKEN: randomBytes(24).toString("hex"),
    DRYDOCK_DATABASE_URL: database?.url,
    // So that any two can share a database.
    DRYDOCK_ENCRYPTION_KEY: "a-key-that-every-test-install-shares",
    // Spare containers would only cost time, and hide those that are left behind.
    DRYDOCK_POOL_SIZE: "0",
    DRYDOCK_BASE_IMAGE: services.baseImage,
    DRYDOCK_MODEL: model && "compatible/scripted",
    DRYDOCK_MODEL_BASE_URL: model?.url,
    DRYDOCK_MODEL_API_KEY: model?.apiKey,
    DRYDOCK_GITHUB_TOKEN: github?.token,
    ...overrides,
  };
  const url = `http://127.0.0.1:${env.DRYDOCK_PORT}`;
  const token = env.DRYDOCK_ADMIN_TOKEN ?? "";
  const client = new Client(url, token);
  const server = serverProcess(process.execPath, [...(services.thrift?.nodeFlags ?? []), CLI, role], () =>
    answers(url),
  );
  const { removeAll, ...objects } = dockerObjects(services.dockerHost, dataDir);

  function start(): Promise<void> {
    // This default cannot be removed, or a test would call the real GitHub.
    env.DRYDOCK_GITHUB_API_URL ||= github?.apiUrl ?? `http://${CLOSED_ADDRESS}`;
    return server.start(env, START_TIMEOUT_MS);
  }

  const stop = () => server.end("SIGINT");

  async function close(): Promise<void> {
    try {
      await stop();
    } finally {
      await Promise.all([removeAll(), database?.drop()]);
      removeFolder(dataDir);
    }
  }

  await start().catch(async (error) => {
    await close();
    throw error;
  });

  return {
    url,
    token,
    dataDir,
    env,
    client,
    ...taskHelpers(client, server.report),
    ...objects,
    output: server.output,
    pid: server.pid,
    end: server.end,
    kill: () => server.end("SIGKILL"),
    stop,
    close,

    /** Stops it if it still runs, then starts it on the same data and port, with `changes` to its environment. */
    async restart(changes: Environment = {}): Promise<void> {
      await stop();
      Object.assign(env, changes);
      await start();
    },

    fetch(path: string, init: RequestInit = {}): Promise<Response> {
      const headers = new Headers(init.headers);
      if (!headers.has("authorization")) headers.set("authorization", `Bearer ${token}`);
      return fetch(new URL(path, url), { ...init, headers });
    },
  };
}

/** It listens last of all. What it says depends on the test: an orchestrator with no worker is not healthy. */
function answers(url: string): Promise<boolean> {
  return fetch(`${url}/healthz`, { signal: AbortSignal.timeout(5000) })
    .then(() => true)
    .catch(() => false);
}
