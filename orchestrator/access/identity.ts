import { randomBytes, timingSafeEqual } from "node:crypto";
import type { Database } from "../../core/database/client.ts";
import { type Actor, asActor, BUILT_IN_ADMIN } from "../../core/people/actor.ts";
import { sha256 } from "../../core/secrets.ts";

export const SESSION_SECONDS = 30 * 24 * 3600;

/** Tells who a token or a browser's session belongs to. */
export class Identity {
  private constructor(
    private readonly db: Database,
    private readonly admin: Actor,
    private readonly adminTokenHash: string,
  ) {}

  static async open(db: Database, adminToken: string): Promise<Identity> {
    const admin: Actor = { id: BUILT_IN_ADMIN, login: "admin", githubId: null, role: "admin" };
    await db.user.createMany({ data: admin, skipDuplicates: true });
    return new Identity(db, admin, sha256(adminToken));
  }

  ofToken(token: string): Actor | undefined {
    return timingSafeEqual(Buffer.from(sha256(token)), Buffer.from(this.adminTokenHash)) ? this.admin : undefined;
  }

  async ofSession(secret: string): Promise<Actor | undefined> {
    const where = { tokenHash: this.hash(secret), expiresAt: { gt: new Date() } };
    const session = await this.db.session.findUnique({ where, include: { user: true } });
    return session ? asActor(session.user) : undefined;
  }

  /** Returns the secret for the cookie. */
  async startSession(actor: Actor): Promise<string> {
    const secret = randomBytes(32).toString("base64url");
    const expiresAt = new Date(Date.now() + SESSION_SECONDS * 1000);
    await this.db.session.deleteMany({ where: { expiresAt: { lt: new Date() } } });
    await this.db.session.create({ data: { tokenHash: this.hash(secret), userId: actor.id, expiresAt } });
    return secret;
  }

  async endSession(secret: string): Promise<void> {
    await this.db.session.deleteMany({ where: { tokenHash: this.hash(secret) } });
  }

  /** The admin token is part of it, so that changing the token signs every browser out. */
  private hash(secret: string): string {
    return sha256(this.adminTokenHash + secret);
  }
}
