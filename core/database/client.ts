import { readdir } from "node:fs/promises";
import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { Failure, messageOf } from "../failure.ts";
import { packagePath } from "../package.ts";
import { type Prisma, PrismaClient } from "./generated/client.ts";

export type * as Row from "./generated/client.ts";
export type Database = PrismaClient;
export type Transaction = Prisma.TransactionClient;

const MIGRATIONS = packagePath("prisma", "migrations");
const MIGRATIONS_TABLE = "drydock_migrations";
const SESSION_OPTIONS = [
  // Prisma writes times without a zone, so the session's must be UTC whatever the server's is.
  "-c timezone=UTC",
  // A worker that froze inside a transaction would keep its task's row locked, and so its task, for ever.
  "-c idle_in_transaction_session_timeout=60s",
].join(" ");

const MAX_PREPARED = 500;
const statementNames = new Map<string, string>();

/** A named statement is planned once for each connection. Lists of any length make endless texts, hence the limit. */
function statementNameGenerator({ sql }: { sql: string }): string {
  if (!statementNames.has(sql) && statementNames.size < MAX_PREPARED)
    statementNames.set(sql, `s${statementNames.size}`);
  return statementNames.get(sql) ?? "";
}

export function connectDatabase(url: string): Database {
  return new PrismaClient({
    adapter: new PrismaPg(
      { connectionString: url, max: 16, idleTimeoutMillis: 0, options: SESSION_OPTIONS },
      { statementNameGenerator },
    ),
    transactionOptions: { maxWait: 30_000, timeout: 120_000 },
  });
}

export async function migrate(url: string): Promise<void> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  await client.connect().catch((error: unknown) => {
    throw new Failure("database_unreachable", `PostgreSQL did not let Drydock in: ${messageOf(error)}`);
  });
  try {
    const known = (await readdir(MIGRATIONS)).map((file) => file.replace(/\.sql$/, ""));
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
      advisoryLockMode: "wait",
      singleTransaction: true,
      log: () => {},
    });
  } finally {
    await client.end();
  }
}

async function appliedMigrations(client: pg.Client): Promise<string[]> {
  const { rows } = await client.query("SELECT to_regclass($1) AS found", [MIGRATIONS_TABLE]);
  if (!rows[0].found) return [];
  return (await client.query<{ name: string }>(`SELECT name FROM ${MIGRATIONS_TABLE}`)).rows.map((row) => row.name);
}
