// Personal API tokens. Each is shown once and stored as its hash, and can do what its owner can at that moment.
import { randomBytes } from "node:crypto";
import type { ApiToken, NewApiToken } from "../../protocol/people.ts";
import type { Database, Row } from "../database/client.ts";
import { DAY_MS, MINUTE_MS } from "../deadline.ts";
import { Failure } from "../failure.ts";
import { sha256 } from "../secrets.ts";
import { type Actor, asActor } from "./actor.ts";

/** So that secret scanners can tell one. */
const PREFIX = "drydock_";
const MAX_TOKENS = 50;

export async function createToken(
  db: Database,
  actor: Actor,
  { name, days }: NewApiToken,
): Promise<ApiToken & { token: string }> {
  if ((await db.apiToken.count({ where: { userId: actor.id } })) >= MAX_TOKENS)
    throw new Failure("conflict", `You have ${MAX_TOKENS} tokens, which is the limit. Revoke one first.`);
  const token = PREFIX + randomBytes(32).toString("hex");
  const expiresAt = days ? new Date(Date.now() + days * DAY_MS) : null;
  const row = await db.apiToken.create({ data: { userId: actor.id, name, hash: sha256(token), expiresAt } });
  return { ...describe(row, actor.login), token };
}

/** An admin gets everyone's. */
export async function listTokens(db: Database, actor: Actor): Promise<ApiToken[]> {
  const rows = await db.apiToken.findMany({
    where: inReachOf(actor),
    orderBy: { createdAt: "desc" },
    include: { user: true },
  });
  return rows.map((row) => describe(row, row.user.login));
}

export async function revokeToken(db: Database, actor: Actor, id: string): Promise<ApiToken> {
  const row = await db.apiToken.findFirst({ where: { id, ...inReachOf(actor) }, include: { user: true } });
  if (!row) throw new Failure("not_found", `You have no token ${id}.`);
  await db.apiToken.deleteMany({ where: { id } });
  return describe(row, row.user.login);
}

export async function ownerOfToken(db: Database, token: string): Promise<Actor | undefined> {
  if (!token.startsWith(PREFIX)) return undefined;
  const row = await db.apiToken.findUnique({ where: { hash: sha256(token) }, include: { user: true } });
  const now = new Date();
  const owner = row && (row.expiresAt ?? now) >= now && asActor(row.user);
  if (!owner) return undefined;
  if (now.getTime() - (row.usedAt?.getTime() ?? 0) > MINUTE_MS)
    await db.apiToken.updateMany({ where: { id: row.id }, data: { usedAt: now } });
  return { ...owner, via: `token ${row.name}` };
}

function inReachOf({ id, role }: Actor): Row.Prisma.ApiTokenWhereInput {
  return role === "admin" ? {} : { userId: id };
}

function describe({ id, name, createdAt, usedAt, expiresAt }: Row.ApiToken, owner: string): ApiToken {
  return {
    id,
    name,
    owner,
    createdAt: createdAt.toISOString(),
    usedAt: usedAt?.toISOString() ?? null,
    expiresAt: expiresAt?.toISOString() ?? null,
  };
}
