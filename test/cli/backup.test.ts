import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import pg from "pg";
import { afterAll, beforeAll, expect, inject, test } from "vitest";
import { connectDatabase } from "../../core/database/client.ts";
import { knownMigrations, migrate } from "../../core/database/migrations.ts";
import { cutOldLogs } from "../../core/retention.ts";
import { listTables } from "../../infra/backup/catalog.ts";
import type { TaskWithPrompt } from "../../protocol/task.ts";
import { temporaryFolder } from "../support/folders.ts";
import { gate } from "../support/gate.ts";
import { createRepo } from "../support/git.ts";
import { shell } from "../support/model.ts";
import { createDatabase, execute } from "../support/services.ts";
import { startSuite } from "../support/suite.ts";
import { waitFor } from "../support/wait.ts";
import { commandLine } from "./command.ts";

const [OLD_KEY, NEW_KEY] = ["o".repeat(32), "n".repeat(32)];
// An embedded install, with the key that it made itself.
const { model, drydock } = await startSuite({ DRYDOCK_DATABASE_URL: undefined, DRYDOCK_ENCRYPTION_KEY: undefined });
const file = join(temporaryFolder("backup"), "drydock.backup");
const embedded = commandLine({ DRYDOCK_DATA_DIR: drydock.dataDir });
const key = readFileSync(join(drydock.dataDir, "encryption-key"), "utf8");

const setup = 'seq 100000 108000; sleep 0.2; seq 200000 208000; echo "$TOKEN" | rev > seen';
const repo = createRepo({ ".drydock.yml": `setup: ${JSON.stringify(setup)}\n`, ".gitignore": "seen\n" });
const held = gate(shell("echo late > late.txt"));
let done: TaskWithPrompt;
let running: TaskWithPrompt;

async function external(env = {}) {
  const { url, drop } = await createDatabase(inject("databaseUrl"));
  drops.push(drop);
  const cli = commandLine({
    DRYDOCK_DATA_DIR: temporaryFolder("data"),
    DRYDOCK_DATABASE_URL: url,
    DRYDOCK_ENCRYPTION_KEY: key,
    ...env,
  });
  return { url, cli };
}
const drops: (() => Promise<void>)[] = [];
afterAll(async () => {
  await drydock.stop();
  await Promise.all(drops.map((drop) => drop()));
});

async function contentsOf(url: string): Promise<Record<string, object[]>> {
  const client = new pg.Client(url);
  // Buffers would be compared byte by byte, which takes seconds.
  client.setTypeParser(pg.types.builtins.BYTEA, String);
  await client.connect();
  const contents = {};
  for (const { name } of await listTables(client))
    contents[name] = (await client.query(`SELECT * FROM "${name}" t ORDER BY t::text`)).rows;
  await client.end();
  return contents;
}

beforeAll(async () => {
  await drydock.client.call("setSecret", {
    params: { name: "TOKEN" },
    query: { repo: repo.path },
    body: { value: "abcdefgh" },
  });
  model.script("Make files", [shell("head -c 1500000 /dev/urandom > noise; printf 'a\\0\\t\\\\.\\n\\\\N'")]);
  model.script("Still running", [held.turn]);
  done = await drydock.run(repo, "Make files\n\\.\n\t\\N 🙂");
  running = await drydock.submit(repo, "Still running");
  await held.reached();
  expect(await embedded(["backup", file])).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("encryption-key"),
  });
});

test("a backup is private, holds no key, and overwrites no file", async () => {
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(gunzipSync(readFileSync(file)).includes(key)).toBe(false);
  expect((await embedded(["backup", file])).stderr).toContain("exists");
  expect((await embedded(["restore", file, "--overwrite"])).stderr).toContain("Another Drydock");
});

test.concurrent("restore changes nothing for a wrong key, or a backup that is cut short, foreign or newer", async () => {
  const { url, cli } = await external();
  const whole = readFileSync(file);
  const last = (await knownMigrations()).at(-1);
  const newer = gzipSync(
    Buffer.from(gunzipSync(whole).toString("latin1").replace(last, last.replace(/\d/, "9")), "latin1"),
    { level: 0 },
  );
  const refusals = await Promise.all([
    cli(["restore", file], { env: { DRYDOCK_ENCRYPTION_KEY: OLD_KEY } }),
    cli(["restore", "-"], { input: whole.subarray(0, -4) }),
    cli(["restore", "-"], { input: gzipSync("Something else altogether") }),
    cli(["restore", "-"], { input: newer }),
  ]);
  const causes = ["is not the one", "not a whole", "another kind of file", "A newer Drydock"];
  expect(refusals).toMatchObject(causes.map((cause) => ({ exitCode: 1, stderr: expect.stringContaining(cause) })));
  expect(await contentsOf(url)).toEqual({});
});

test.concurrent("data is overwritten only when asked, others' tables never, and a lost key costs only the secrets", async () => {
  const { url, cli } = await external();
  await execute(url, 'CREATE TABLE "Invoice" AS SELECT 1 AS id');
  expect((await cli(["restore", file])).exitCode).toBe(0);
  const restored = await contentsOf(url);
  expect((await cli(["restore", file])).stderr).toContain("--overwrite");

  const again = await buffer(cli(["backup", "-"]).stdout);
  const env = { DRYDOCK_ENCRYPTION_KEY: NEW_KEY };
  expect(await cli(["restore", "-", "--overwrite", "--without-secrets"], { input: again, env })).toMatchObject({
    exitCode: 0,
  });
  const { Setting, ...rest } = await contentsOf(url);
  expect({ ...rest, Setting: restored.Setting }).toEqual({ ...restored, Secret: [] });
  expect([restored.Secret.length, JSON.stringify(Setting).includes("Sealed")]).toEqual([1, false]);
  await execute(url, 'SELECT FROM "Invoice"');
});

test.concurrent("a restore that was cut short can be run again, but a namesake of a table is never dropped", async () => {
  const [unfinished, foreign] = await Promise.all([external(), external()]);
  await Promise.all([migrate(unfinished.url), execute(foreign.url, 'CREATE TABLE "Setting" AS SELECT 1 AS id')]);
  expect(
    await Promise.all([unfinished.cli(["restore", file]), foreign.cli(["restore", file, "--overwrite"])]),
  ).toMatchObject([
    { exitCode: 0 },
    { exitCode: 1, stderr: expect.stringContaining('Another program has the tables "Setting"') },
  ]);
  expect(await contentsOf(foreign.url)).toEqual({ Setting: [{ id: 1 }] });
});

test.concurrent("a backup that is interrupted leaves no file", async () => {
  const { url, cli } = await external();
  await migrate(url, 1);
  const holder = new pg.Client(url);
  await holder.connect();
  await holder.query('BEGIN; LOCK "Task"');
  const folder = temporaryFolder("backup");
  const backup = cli(["backup"], { cwd: folder });
  await waitFor(
    async () =>
      (await holder.query(`SELECT FROM pg_locks WHERE NOT granted AND relation = '"Task"'::regclass`)).rowCount,
    () => "the backup to wait",
  );
  backup.kill("SIGINT");
  const { stderr } = await backup.finally(() => holder.end());
  expect([stderr, readdirSync(folder)]).toEqual([expect.stringContaining("interrupted"), []]);
});

test.concurrent("an older database is backed up as it is and brought up to date, and a newer one is refused", async () => {
  const [old, target] = await Promise.all([external(), external()]);
  await migrate(old.url, 1);
  await execute(old.url, `INSERT INTO "Setting" VALUES ('from', 'long ago')`);
  const input = await buffer(old.cli(["backup", "-"]).stdout);
  expect(await target.cli(["restore", "-"], { input })).toMatchObject({ exitCode: 0 });
  expect(await contentsOf(target.url)).toMatchObject({ Setting: [{ value: "long ago" }], ApiToken: [] });

  await execute(target.url, "INSERT INTO drydock_migrations (name, run_on) VALUES ('9999999999999_future', now())");
  await expect(migrate(target.url)).rejects.toMatchObject({ code: "database_too_new" });
  expect((await target.cli(["backup"])).stderr).toContain("A newer Drydock");
});

test("the install moves to an external server under a new key, and its tasks go on", async () => {
  const [events, diff] = await Promise.all([drydock.events(done.id), drydock.diff(done.id)]);
  const { url, cli } = await external();
  expect((await cli(["restore", file])).exitCode).toBe(0);
  await drydock.stop();
  held.open();
  await drydock.restart({ DRYDOCK_DATABASE_URL: url, DRYDOCK_ENCRYPTION_KEY: `${NEW_KEY},${key}` });

  expect(await drydock.task(done.id)).toEqual(done);
  expect(await drydock.events(done.id)).toEqual(events);
  expect((await drydock.diff(done.id)).equals(diff)).toBe(true);
  expect(repo.files((await drydock.ended(running.id)).result.branch)["late.txt"]).toBe("late\n");
  repo.commit({ ".drydock.yml": 'setup: echo "$TOKEN" | rev > seen\n' });
  model.script("Use the secret", [shell("cat seen")]);
  await drydock.run(repo, "Use the secret");
  expect(model.toolOutputs("Use the secret")).toEqual(["hgfedcba\n"]);

  expect(await cli(["up"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("DRYDOCK_ENCRYPTION_KEY is not the one"),
  });
  expect((await cli(["restore", file, "--overwrite"])).stderr).toContain("The database is in use.");
});

test("an old log is cut to its end, and all else stays, with no gap in the events", async () => {
  const db = connectDatabase(drydock.env.DRYDOCK_DATABASE_URL);
  const before = await drydock.events(done.id);
  const logOf = (events) => events.flatMap((event) => (event.type === "log" ? event.text : [])).join("");
  const withoutLogs = (events) => events.map((event) => (event.type === "log" ? event.seq : event));
  await cutOldLogs(db, new Date(done.endedAt));
  expect(await drydock.events(done.id)).toEqual(before);

  await cutOldLogs(db, new Date());
  await db.$disconnect();
  const after = await drydock.events(done.id);
  expect(withoutLogs(after)).toEqual(withoutLogs(before));
  expect(logOf(after)).toMatch(/^\[The start of this log was removed.*\n208000\n/s);
  expect(logOf(after)).not.toContain("100000");
});
