import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { chmod, mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { findPostgres, type Postgres, startPostgres } from "../../infra/postgres.ts";
import { prepareCluster } from "../../infra/postgres-cluster.ts";
import { findPostgresPrograms } from "../../infra/postgres-programs.ts";
import { waitForExit } from "../../infra/processes.ts";
import { makePrivateFolder, runtimeFolder } from "../../infra/runtime-folder.ts";
import { temporaryFolder } from "../support/folders.ts";
import { privateFolder } from "./folder.ts";

async function start(dataDir: string): Promise<Postgres> {
  const postgres = await startPostgres(dataDir);
  onTestFinished(postgres.stop);
  return postgres;
}

async function query({ url }: Postgres, sql: string): Promise<unknown[]> {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query({ text: sql, rowMode: "array" }).finally(() => client.end())).rows?.flat();
}

/** A data folder with a cluster in it. To copy one takes a fraction of the time that making one does. */
async function usedFolder(): Promise<string> {
  const dataDir = privateFolder();
  await execa("cp", ["-Rp", join(original, "postgres"), dataDir]);
  return dataDir;
}
const original = temporaryFolder("postgres");
await prepareCluster(original);

const pidFile = (dataDir: string): string => join(dataDir, "postgres", "postmaster.pid");
const serverPid = async (dataDir: string): Promise<number> => parseInt(await readFile(pidFile(dataDir), "utf8"), 10);

test("keeps data in a long, oddly named folder inside a private one, which stays private", async () => {
  const parent = privateFolder();
  const dataDir = join(parent, `it's "my" $data ${"long ".repeat(30)}folder`);
  const first = await start(dataDir);
  await query(first, "CREATE TABLE kept AS SELECT 'ünïcode' AS word");
  await first.stop();
  expect(await findPostgres(dataDir)).toBeUndefined();
  expect(existsSync(await runtimeFolder(dataDir, "postgres"))).toBe(false);

  const second = await start(dataDir);
  await query(second, "CREATE DATABASE another");
  expect(await query(second, "SELECT word, length(word) FROM kept")).toEqual(["ünïcode", 7]);
  expect((await stat(parent)).mode & 0o777).toBe(0o700);
});

test("listens only on a socket in a private folder, and a survivor is adopted and stopped", async () => {
  const dataDir = await usedFolder();
  const survivor = await start(dataDir);
  const [sockets] = await query(survivor, "SHOW unix_socket_directories");
  expect((await stat(String(sockets))).mode & 0o777).toBe(0o700);
  expect(await query(survivor, "SHOW listen_addresses")).toEqual([""]);
  expect(await query(survivor, "SHOW max_connections")).toEqual(["200"]);
  const pid = await serverPid(dataDir);
  expect(await findPostgres(dataDir)).toBe(survivor.url);

  const adopted = await start(dataDir);
  expect(await serverPid(dataDir)).toBe(pid);
  await adopted.stop();
  expect(await waitForExit(pid, 0)).toBe(true);
});

test.each([
  ["its socket", (dataDir: string) => runtimeFolder(dataDir, "postgres")],
  ["its data", async (dataDir: string) => join(dataDir, "postgres")],
])("replaces a survivor that lost %s", async (_, lost) => {
  const dataDir = await usedFolder();
  await start(dataDir);
  const pid = await serverPid(dataDir);
  await rm(await lost(dataDir), { recursive: true });
  expect(await query(await start(dataDir), "SELECT 1")).toEqual([1]);
  expect(await waitForExit(pid, 0)).toBe(true);
});

test("recovers when the server itself was killed, once the last of its processes has ended", async () => {
  const dataDir = await usedFolder();
  const [checkpointer] = await query(
    await start(dataDir),
    "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'",
  );
  await query(await start(dataDir), "CREATE TABLE kept AS SELECT 1");
  const pid = await serverPid(dataDir);
  process.kill(Number(checkpointer), "SIGSTOP");
  process.kill(pid, "SIGKILL");
  await waitForExit(pid, 60_000);

  const restarted = start(dataDir);
  await expect
    .poll(() => readFile(join(dataDir, "logs", "postgres.log"), "utf8"), { interval: 10 })
    .toContain("still in use")
    .finally(() => process.kill(Number(checkpointer), "SIGCONT"));
  expect(await query(await restarted, "TABLE kept")).toEqual([1]);
});

test("leaves alone a process that now has the id in a stale pid file", async () => {
  const dataDir = await usedFolder();
  const first = await start(dataDir);
  const text = await readFile(pidFile(dataDir), "utf8");
  const { uid, gid } = await stat(pidFile(dataDir));
  await first.stop();
  const bystander = spawn("sleep", ["600"], { uid, gid, cwd: "/" });
  onTestFinished(() => void bystander.kill());
  await writeFile(pidFile(dataDir), text.replace(/^\d+/, String(bystander.pid)));

  expect(await query(await start(dataDir), "SELECT 1")).toEqual([1]);
  expect(bystander.signalCode).toBeNull();
});

test("shows the server's own words when it cannot start", async () => {
  const dataDir = await usedFolder();
  await writeFile(join(dataDir, "postgres", "postgresql.auto.conf"), "no_such_setting = 1\n");
  await expect(startPostgres(dataDir)).rejects.toThrow(/no_such_setting.*DRYDOCK_DATABASE_URL/s);
});

test("refuses a socket folder that others can enter", async () => {
  const sockets = await runtimeFolder(privateFolder(), "postgres");
  await mkdir(sockets);
  onTestFinished(() => rm(sockets, { recursive: true }));
  await chmod(sockets, 0o755);
  await expect(makePrivateFolder(sockets)).rejects.toMatchObject({ code: "bad_runtime_folder" });
});

test("takes only the version that wrote the data", async () => {
  const newest = await findPostgresPrograms();
  expect(await findPostgresPrograms(newest?.major)).toEqual(newest);
  expect(await findPostgresPrograms(999)).toBeUndefined();
});
