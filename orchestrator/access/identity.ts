import { timingSafeEqual } from "node:crypto";
import type { FastifyRequest } from "fastify";
import type { Database } from "../../core/database/client.ts";
import { type Actor, BUILT_IN_ADMIN } from "../../core/people/actor.ts";
import { ownerOfToken } from "../../core/people/tokens.ts";
import { sha256 } from "../../core/secrets.ts";
import { ownerOfSession } from "./sessions.ts";

const ADMIN_TOKEN = "admin token";

export function bearerOf({ headers: { authorization } }: FastifyRequest): string | undefined {
  return authorization ? (/^bearer +(\S+)$/i.exec(authorization)?.[1] ?? "") : undefined;
}

export function hasAdminToken({ via }: Actor): boolean {
  return via === ADMIN_TOKEN;
}

/** Tells who a request's token or session belongs to. The admin token costs no query. */
export class Identity {
  private constructor(
    private readonly db: Database,
    private readonly adminTokenHash: Buffer,
  ) {}

  static async open(db: Database, adminToken: string): Promise<Identity> {
    await db.user.createMany({ data: BUILT_IN_ADMIN, skipDuplicates: true });
    return new Identity(db, Buffer.from(sha256(adminToken)));
  }

  async of(request: FastifyRequest): Promise<Actor | undefined> {
    const token = bearerOf(request);
    const actor = await (token === undefined ? ownerOfSession(this.db, request) : this.ofToken(token));
    return actor && { ...actor, address: request.ip };
  }

  private async ofToken(token: string): Promise<Actor | undefined> {
    if (timingSafeEqual(Buffer.from(sha256(token)), this.adminTokenHash))
      return { ...BUILT_IN_ADMIN, via: ADMIN_TOKEN };
    return ownerOfToken(this.db, token);
  }
}
