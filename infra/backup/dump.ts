import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { constants, createGzip } from "node:zlib";
import copy from "pg-copy-streams";
import { appliedMigrations, connectOnce, knownMigrations } from "../../core/database/migrations.ts";
import { Failure } from "../../core/failure.ts";
import { KEYRING } from "../../core/keyring.ts";
import { version } from "../../core/package.ts";
import { encode, type Header } from "./archive.ts";
import { columnsOf, listSequences, listTables } from "./catalog.ts";

/**
 * Writes the database as it was at one instant, and holds up nobody who is using it.
 * With COPY and not pg_dump, whose version would have to suit both this server and the one that is restored to.
 */
export async function dump(databaseUrl: string, output: Writable): Promise<void> {
  const client = await connectOnce(databaseUrl);
  // A lost connection also fails the query that is under way, and is reported there.
  client.on("error", () => {});
  try {
    await client.query("SET statement_timeout = 0; SET DateStyle = ISO; SET extra_float_digits = 3");
    await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    const [migrations, known] = [await appliedMigrations(client), await knownMigrations()];
    if (!migrations.length)
      throw new Failure("no_data", "Drydock has never run on this database. There is nothing to back up.");
    if (migrations.some((name) => !known.includes(name)))
      throw new Failure("database_too_new", "A newer Drydock has used this database. Back it up with that one.");

    const tables = await listTables(client);
    const { rows } = await client.query<{ value: string }>('SELECT value FROM "Setting" WHERE key = $1', [KEYRING]);
    const header: Header = {
      version,
      madeAt: new Date().toISOString(),
      migrations,
      keyring: rows[0]?.value ?? null,
      tables,
      sequences: await listSequences(client, tables),
    };
    await pipeline(
      encode(header, (table) => client.query(copy.to(`COPY ${columnsOf(table)} TO STDOUT`))),
      createGzip({ level: constants.Z_BEST_SPEED }),
      output,
    );
  } finally {
    await client.end();
  }
}
