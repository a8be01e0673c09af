import { PrismaPg } from "@prisma/adapter-pg";
import { type Prisma, PrismaClient } from "./generated/client.ts";
import { KEEP_ALIVE, PatientPool } from "./pool.ts";

export type * as Row from "./generated/client.ts";
export type Database = PrismaClient;
export type Transaction = Prisma.TransactionClient;

/** Marks a statement whose best plan depends on its values. PostgreSQL would settle on one plan for all of them. */
export const PLAN_ANEW = "/* plan anew */";

const MAX_PREPARED = 500;
const statementNames = new Map<string, string>();

/** A named statement is planned once for each connection. Lists of any length make endless texts, hence the limit. */
function statementNameGenerator({ sql }: { sql: string }): string {
  if (!statementNames.has(sql) && statementNames.size < MAX_PREPARED && !sql.includes(PLAN_ANEW))
    statementNames.set(sql, `s${statementNames.size}`);
  return statementNames.get(sql) ?? "";
}

export function connectDatabase(url: string, leaseSeconds = 30): Database {
  const session = [
    // Prisma writes times without a zone, so the session's must be UTC whatever the server's is.
    "SET timezone = 'UTC'",
    // A process that froze inside a transaction would keep its task's row locked, and so its task, for ever.
    `SET idle_in_transaction_session_timeout = '${Math.ceil(2 * leaseSeconds)}s'`,
  ].join(";");
  const pool = new PatientPool({
    connectionString: url,
    max: 16,
    idleTimeoutMillis: 0,
    ...KEEP_ALIVE,
    // Not as start-up options, which a URL's own would replace and a pooler would refuse.
    onConnect: (client) => client.query(session),
  });
  return new PrismaClient({
    adapter: new PrismaPg(pool, { statementNameGenerator, disposeExternalPool: true }),
    transactionOptions: { maxWait: 30_000, timeout: 120_000 },
  });
}
