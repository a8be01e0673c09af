import { randomBytes } from "node:crypto";
import session, { type SessionStore } from "@fastify/session";
import type { FastifyInstance, FastifyRequest, Session } from "fastify";
import type { Database } from "../../core/database/client.ts";
import { DAY_MS } from "../../core/deadline.ts";
import { type Actor, asActor } from "../../core/people/actor.ts";
import { sha256 } from "../../core/secrets.ts";

const SESSION_MS = 30 * DAY_MS;

declare module "fastify" {
  interface Session {
    userId?: string;
  }
}

/** Sessions are rows, so that any orchestrator can serve a browser, and removing someone ends theirs. */
export async function registerSessions(app: FastifyInstance, db: Database, adminToken: string): Promise<void> {
  const key = "session-salt";
  await db.setting.createMany({ data: { key, value: randomBytes(32).toString("hex") }, skipDuplicates: true });
  const { value: salt } = await db.setting.findUniqueOrThrow({ where: { key } });
  await app.register(session, {
    // The admin token is part of it, so that changing the token signs every browser out.
    secret: sha256(salt + adminToken),
    // Cookies are shared by all ports of a host, so the name keeps installs apart.
    cookieName: `drydock_session_${sha256(salt).slice(0, 8)}`,
    cookie: { httpOnly: true, sameSite: "strict", secure: false, maxAge: SESSION_MS },
    store: storeIn(db),
    saveUninitialized: false,
    rolling: false,
  });
}

export async function startSession(request: FastifyRequest, userId: string): Promise<void> {
  await request.session.regenerate();
  request.session.options({ secure: request.protocol === "https" });
  request.session.userId = userId;
}

/** Reads the row each time, so that a stream can ask again long after its request came. */
export async function ownerOfSession(db: Database, { session }: FastifyRequest): Promise<Actor | undefined> {
  if (!session?.userId) return undefined;
  const row = await db.session.findUnique({
    where: { id: session.sessionStoreId, userId: session.userId, expiresAt: { gt: new Date() } },
    select: { user: true },
  });
  const owner = row?.user && asActor(row.user);
  return owner ? { ...owner, via: "dashboard" } : undefined;
}

function storeIn(db: Database): SessionStore {
  const columns = (value: Session) => ({
    json: JSON.stringify(value),
    userId: value.userId ?? null,
    expiresAt: value.cookie.expires ?? new Date(),
  });
  return {
    get(id, done) {
      db.session.findUnique({ where: { id } }).then((row) => done(null, row && JSON.parse(row.json)), done);
    },
    set(id, value, done) {
      db.session.create({ data: { id, ...columns(value) } }).then(() => done(), done);
    },
    compareAndSet(id, generation, value, done) {
      const gone = Object.assign(new Error("The session has ended."), { code: "ENOENT" });
      db.session
        .updateMany({ where: { id, json: { contains: JSON.stringify(generation) } }, data: columns(value) })
        .then(({ count }) => done(count ? undefined : gone), done);
    },
    destroy(id, done) {
      db.session.deleteMany({ where: { id } }).then(() => done(), done);
    },
  };
}
