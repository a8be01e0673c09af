import { existsSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { uptime } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../core/failure.ts";
import { type Cluster, clusterFolder, failureOf, launch, prepareCluster, SUPERUSER } from "./postgres-cluster.ts";
import { commandOf, findProcess, readIfPresent, waitForExit, waitUntil } from "./processes.ts";
import { makePrivateFolder, runtimeFolder } from "./runtime-folder.ts";

/** With no TCP listener, the port only names the socket. */
const PORT = 5432;
const SOCKET = `.s.PGSQL.${PORT}`;
/** Long enough to replay the log after a crash. */
const START_TIMEOUT_MS = 5 * 60_000;
const STOP_TIMEOUT_MS = 30_000;
const RETRY_MS = 500;
/** The processes of a killed server end only when their query or their write to the disk does. */
const PREDECESSOR_LINGERS = /pre-existing shared memory block/;

export interface Postgres {
  url: string;
  stop(): Promise<void>;
}

interface Paths {
  sockets: string;
  pidFile: string;
}

/** Runs the embedded PostgreSQL, or adopts the one that a killed Drydock left. The caller holds the folder's lock. */
export async function startPostgres(dataDir: string): Promise<Postgres> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const paths = await pathsFor(dataDir);
  if (!(await isReady(paths))) {
    await stopServer(paths); // A survivor may be halfway down, or have lost its socket or its data.
    await startServer(await prepareCluster(dataDir), paths);
  }
  return { url: urlFor(paths), stop: () => stopServer(paths) };
}

/** The URL of the data folder's PostgreSQL, if it is running. Starts nothing. */
export async function findPostgres(dataDir: string): Promise<string | undefined> {
  if (!existsSync(dataDir)) return undefined;
  const paths = await pathsFor(dataDir);
  return (await isReady(paths)) ? urlFor(paths) : undefined;
}

async function pathsFor(dataDir: string): Promise<Paths> {
  return { sockets: await runtimeFolder(dataDir, "postgres"), pidFile: join(clusterFolder(dataDir), "postmaster.pid") };
}

function urlFor({ sockets }: Paths): string {
  return `postgresql://${SUPERUSER}@localhost:${PORT}/postgres?host=${sockets}&sslmode=disable`;
}

async function startServer(cluster: Cluster, paths: Paths): Promise<void> {
  await makePrivateFolder(paths.sockets, cluster.account);
  const deadline = performance.now() + STOP_TIMEOUT_MS;
  while (!(await tryToStart(cluster, paths))) {
    if (performance.now() > deadline || !PREDECESSOR_LINGERS.test(await readFile(cluster.log, "utf8"))) {
      await stopServer(paths);
      throw await failureOf(cluster, "PostgreSQL did not start");
    }
    await sleep(RETRY_MS);
  }
}

async function tryToStart(cluster: Cluster, paths: Paths): Promise<boolean> {
  await removeMisleadingPidFile(paths.pidFile);
  const settings = {
    listen_addresses: "",
    port: PORT,
    unix_socket_directories: paths.sockets,
    max_connections: 200,
    log_checkpoints: "off",
  };
  const args = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const server = await launch(cluster, cluster.programs.postgres, args);
  server.unref();

  const hasExited = (): boolean => server.exitCode !== null || server.signalCode !== null;
  await waitUntil(async () => hasExited() || (await isReady(paths)), START_TIMEOUT_MS);
  return isReady(paths);
}

async function stopServer({ sockets, pidFile }: Paths): Promise<void> {
  const pid = (await findProcess(pidFile, sockets)) ?? (await findProcess(join(sockets, `${SOCKET}.lock`), sockets));
  // First a clean shutdown that waits for no client; then one that leaves the rest to recovery.
  if (pid && !(await end(pid, "SIGINT")) && !(await end(pid, "SIGQUIT"))) {
    throw new Failure("postgres_failed", `PostgreSQL does not stop. End process ${pid} yourself.`);
  }
  // A folder that is not ours to remove is reported by the next start.
  await rm(sockets, { recursive: true, force: true }).catch(() => {});
}

function end(pid: number, signal: NodeJS.Signals): Promise<boolean> {
  try {
    process.kill(pid, signal);
  } catch {
    // It has just ended by itself.
  }
  return waitForExit(pid, STOP_TIMEOUT_MS);
}

async function isReady({ sockets, pidFile }: Paths): Promise<boolean> {
  const { status } = await readPidFile(pidFile);
  return status === "ready" && existsSync(join(sockets, SOCKET)) && (await findProcess(pidFile, sockets)) !== undefined;
}

/**
 * PostgreSQL clears a pid file whose process is gone, but takes any process that has the id since for a rival.
 * The file stays if that may be true: two servers on one folder would destroy the data.
 */
async function removeMisleadingPidFile(pidFile: string): Promise<void> {
  const { pid, startedAt } = await readPidFile(pidFile);
  const command = pid ? await commandOf(pid) : "";
  const startedSinceBoot = startedAt > Date.now() / 1000 - uptime();
  if (command === undefined || (startedSinceBoot && /^\S*(postgres|postmaster) /.test(command))) return;
  await rm(pidFile, { force: true });
}

async function readPidFile(pidFile: string): Promise<{ pid: number; startedAt: number; status: string | undefined }> {
  const lines = (await readIfPresent(pidFile))?.split("\n") ?? [];
  // A server in single-user mode writes its id negated.
  return { pid: Math.abs(Number(lines[0])), startedAt: Number(lines[2]), status: lines[7]?.trim() };
}
