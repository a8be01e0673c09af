import type { AuditEntry } from "../../protocol/people.ts";
import type { Core } from "../core.ts";
import type { Database } from "../database/client.ts";
import type { Page, PageQuery } from "../tasks/views.ts";
import { shorten, storable } from "../text.ts";
import type { Actor } from "./actor.ts";

const MAX_TARGET_LENGTH = 500;

export interface Deed {
  /** The API's name for the call. */
  action: string;
  /** What it was done to. Never a prompt or a secret. */
  target: string;
  refused?: boolean;
}

/** Someone whose sign-in is refused has no id. */
type Doer = Pick<Actor, "login" | "via" | "address"> & { id?: string };

/** Never fails, since the deed is done by now. What the database does not take goes to the server's log. */
export async function audit({ db, log }: Core, { id, login, via = "", address }: Doer, deed: Deed): Promise<void> {
  const data = { ...deed, target: storable(shorten(deed.target, MAX_TARGET_LENGTH)), userId: id, login, via, address };
  await db.auditEntry
    .createMany({ data })
    .catch((err: unknown) => log.error({ err, entry: data }, "could not write to the audit log"));
}

export async function readAudit(
  db: Database,
  { cursor, limit, login }: PageQuery & { login?: string },
): Promise<Page<AuditEntry>> {
  const rows = await db.auditEntry.findMany({
    where: {
      id: cursor ? { lte: Number(cursor) } : undefined,
      login: login ? { in: [login], mode: "insensitive" } : undefined,
    },
    orderBy: { id: "desc" },
    take: limit + 1,
  });
  return {
    items: rows.slice(0, limit).map((row) => ({ ...row, at: row.at.toISOString() })),
    nextCursor: rows[limit]?.id.toString() ?? null,
  };
}
