import { pipeline } from "node:stream/promises";
import type pg from "pg";
import copy from "pg-copy-streams";
import {
  appliedMigrations,
  connectOnce,
  knownMigrations,
  MIGRATIONS_TABLE,
  migrate,
} from "../../core/database/migrations.ts";
import { Failure } from "../../core/failure.ts";
import { KEYRING } from "../../core/keyring.ts";
import { SEALED_MARK } from "../../core/secrets.ts";
import { Archive, type Header, type Table } from "./archive.ts";
import { columnsOf, listEnums, listForeignKeys, listTables, quote } from "./catalog.ts";

export interface LoadOptions {
  overwrite?: boolean;
  withoutSecrets?: boolean;
}

/** Refuses a backup whose tables this code cannot make. */
export async function checkVersion({ migrations, version }: Header): Promise<void> {
  const known = (await knownMigrations()).slice(0, migrations.length);
  if (migrations.every((name) => known.includes(name))) return;
  throw new Failure("backup_too_new", `A newer Drydock (${version}) made this backup. Upgrade this one, then restore.`);
}

/** Makes the tables as they were at the backup, fills them, and then brings them up to date as a start would. */
export async function load(databaseUrl: string, path: string, options: LoadOptions): Promise<void> {
  const archive = new Archive(path);
  const header = await archive.header();
  const client = await connectOnce(databaseUrl);
  client.on("error", () => {});
  try {
    await client.query("SET statement_timeout = 0");
    await clear(client, options);
    await migrate(databaseUrl, header.migrations.length);

    await client.query("BEGIN");
    await fill(client, archive, header);
    if (options.withoutSecrets) await forgetSecrets(client, header.tables);
    // With the same name on one Redis, a copy and its original would take each other's tickets.
    await client.query(`DELETE FROM "Setting" WHERE key = 'queue-namespace'`);
    await client.query("COMMIT");
    await client.query(`ANALYZE ${namesOf(header.tables)}`);
  } finally {
    await client.end();
  }
  await migrate(databaseUrl);
}

async function clear(client: pg.Client, { overwrite }: LoadOptions): Promise<void> {
  const tables = await listTables(client);
  if (!tables.length) return;
  if (!(await appliedMigrations(client)).length)
    throw new Failure("data_exists", `Another program has the tables ${namesOf(tables)} here. Use a new database.`);
  // Every start leaves the keyring there. Tables without it are those of a restore that was cut short.
  const { rowCount: hasRun } = await client.query('SELECT FROM "Setting" LIMIT 1');
  if (hasRun && !overwrite) {
    throw new Failure(
      "data_exists",
      "Drydock has already run on this database, so nothing was changed. Restore to a new database or data folder, " +
        "or add --overwrite to delete all that is in this one.",
    );
  }
  const { rowCount: others } = await client.query(
    `SELECT FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user
     AND backend_type = 'client backend' AND pid <> pg_backend_pid()`,
  );
  if (others) throw new Failure("database_in_use", "The database is in use. Stop every orchestrator and worker first.");
  const enums = namesOf(await listEnums(client));
  await client.query(`DROP TABLE IF EXISTS ${namesOf(tables)}, ${MIGRATIONS_TABLE}; DROP TYPE ${enums}`);
}

/** Tables refer to each other in circles, so their foreign keys come off meanwhile. Putting one back checks it. */
async function fill(client: pg.Client, archive: Archive, { tables, sequences }: Header): Promise<void> {
  const keys = await listForeignKeys(client, tables);
  for (const { owner, name } of keys) await client.query(`ALTER TABLE ${owner} DROP CONSTRAINT ${quote(name)}`);
  await client.query(`TRUNCATE ${namesOf(tables)}`);
  for (const table of tables)
    await pipeline(archive.section(), client.query(copy.from(`COPY ${columnsOf(table)} FROM STDIN`)));
  await archive.end();
  for (const { owner, name, definition } of keys)
    await client.query(`ALTER TABLE ${owner} ADD CONSTRAINT ${quote(name)} ${definition}`);
  for (const { name, value } of sequences) await client.query("SELECT setval($1, $2)", [quote(name), value]);
}

/** A secret is a whole setting, or lies in a column whose name starts with "sealed". */
async function forgetSecrets(client: pg.Client, tables: Table[]): Promise<void> {
  await client.query('DELETE FROM "Setting" WHERE key = $1 OR starts_with(value, $2)', [KEYRING, SEALED_MARK]);
  const { rows } = await client.query<{ table: string; column: string; optional: boolean }>(
    `SELECT table_name AS table, column_name AS column, is_nullable = 'YES' AS optional FROM information_schema.columns
     WHERE table_schema = current_schema() AND table_name = ANY($1) AND column_name LIKE 'sealed%'`,
    [tables.map(({ name }) => name)],
  );
  for (const { table, column, optional } of rows)
    await client.query(optional ? `UPDATE ${quote(table)} SET ${quote(column)} = NULL` : `DELETE FROM ${quote(table)}`);
}

function namesOf(things: { name: string }[]): string {
  return things.map(({ name }) => quote(name)).join(", ");
}
