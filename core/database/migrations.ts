import { readdir } from "node:fs/promises";
import pg from "pg";
import { Failure, messageOf } from "../failure.ts";
import { packagePath } from "../package.ts";

export const MIGRATIONS = packagePath("prisma", "migrations");
export const MIGRATIONS_TABLE = "drydock_migrations";

export async function connectOnce(url: string): Promise<pg.Client> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  await client.connect().catch((error: unknown) => {
    throw new Failure("database_unreachable", `PostgreSQL did not let Drydock in: ${messageOf(error)}`);
  });
  return client;
}

/** Applies the migrations that are due, or only the first `count` of them. Processes that start together take turns. */
export async function migrate(url: string, count?: number): Promise<void> {
  const client = await connectOnce(url);
  try {
    const known = await knownMigrations();
    const applied = await appliedMigrations(client);
    if (applied.some((name) => !known.includes(name))) {
      throw new Failure("database_too_new", "A newer Drydock has used this database. Upgrade this one.");
    }
    if (applied.length === known.length) return;
    const { runner } = await import("node-pg-migrate");
    await runner({
      dbClient: client,
      dir: MIGRATIONS,
      migrationsTable: MIGRATIONS_TABLE,
      direction: "up",
      count,
      advisoryLockMode: "wait",
      singleTransaction: true,
      log: () => {},
    });
  } finally {
    await client.end();
  }
}

export async function knownMigrations(): Promise<string[]> {
  return (await readdir(MIGRATIONS)).map((file) => file.replace(/\.sql$/, "")).sort();
}

export async function appliedMigrations(client: pg.Client): Promise<string[]> {
  const { rows } = await client.query("SELECT to_regclass($1) AS found", [MIGRATIONS_TABLE]);
  if (!rows[0].found) return [];
  return (await client.query<{ name: string }>(`SELECT name FROM ${MIGRATIONS_TABLE}`)).rows.map((row) => row.name);
}
