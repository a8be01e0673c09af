// What Drydock has in a database. The database is asked, because it may be older than this code.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import pg from "pg";
import { knownMigrations, MIGRATIONS } from "../../core/database/migrations.ts";
import type { Header, Table } from "./archive.ts";

export const quote = pg.escapeIdentifier;

export function columnsOf({ name, columns }: Table): string {
  return `${quote(name)} (${columns.map(quote).join(", ")})`;
}

/** With the columns that can be written, so not the generated ones. */
export function listTables(client: pg.Client): Promise<Table[]> {
  return ours(
    client,
    `SELECT relname AS name, array_agg(attname::text ORDER BY attnum) AS columns
     FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
     WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r'
       AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
     GROUP BY relname ORDER BY relname`,
  );
}

/** The counters behind ids. Each is named after its table. */
export async function listSequences(client: pg.Client, tables: Table[]): Promise<Header["sequences"]> {
  const { rows } = await client.query<Header["sequences"][number]>(
    `SELECT sequencename AS name, last_value::text AS value FROM pg_sequences
     WHERE schemaname = current_schema() AND last_value IS NOT NULL`,
  );
  return rows.filter((sequence) => tables.some(({ name }) => sequence.name.startsWith(`${name}_`)));
}

export function listEnums(client: pg.Client): Promise<{ name: string }[]> {
  return ours(
    client,
    "SELECT typname AS name FROM pg_type WHERE typnamespace = current_schema()::regnamespace AND typtype = 'e'",
  );
}

export async function listForeignKeys(client: pg.Client, tables: Table[]): Promise<ForeignKey[]> {
  const { rows } = await client.query<ForeignKey>(
    `SELECT conrelid::regclass::text AS owner, conname AS name, pg_get_constraintdef(oid) AS definition
     FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY($1::text[]::regclass[])`,
    [tables.map(({ name }) => quote(name))],
  );
  return rows;
}

interface ForeignKey {
  owner: string;
  name: string;
  definition: string;
}

/** Only what a migration has made, since someone may keep other tables in the same database. */
async function ours<Row extends { name: string }>(client: pg.Client, query: string): Promise<Row[]> {
  const files = (await knownMigrations()).map((name) => readFile(join(MIGRATIONS, `${name}.sql`), "utf8"));
  const made = (await Promise.all(files)).join().matchAll(/(?:CREATE TABLE|CREATE TYPE|RENAME TO) "(\w+)"/g);
  const names = new Set(Array.from(made, ([, name]) => name));
  return (await client.query<Row>(query)).rows.filter(({ name }) => names.has(name));
}
