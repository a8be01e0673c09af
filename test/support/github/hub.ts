import type { Actor, App, Authored, Node, OAuthGrant, Repository, User } from "./records.ts";
import { Webhooks } from "./webhooks.ts";

/** Everything that one fake GitHub knows. */
export class Hub {
  readonly users = new Map<string, User>();
  readonly repositories = new Map<string, Repository>();
  readonly tokens = new Map<string, Actor>();
  readonly apps: App[] = [];
  /** Apps that a manifest has made, by the code that fetches their keys. */
  readonly manifestCodes = new Map<string, { app: App; expiresAt: number }>();
  /** GitHub Apps and OAuth apps, by client id. */
  readonly oauthClients = new Map<string, { secret: string; callbacks: string[] }>();
  readonly oauthCodes = new Map<string, OAuthGrant>();
  /** Who is signed in to GitHub in the browser. */
  visitor: User | undefined;
  readonly webhooks: Webhooks = new Webhooks(this);
  private lastId = 1000;
  private clockOffsetMs = 0;

  constructor(
    readonly url: string,
    readonly apiUrl: string,
  ) {}

  now(): number {
    return Date.now() + this.clockOffsetMs;
  }

  advanceClock(ms: number): void {
    this.clockOffsetMs += ms;
  }

  /** GitHub's times are whole seconds, so a client that polls with `since` sees some things twice. */
  timestamp(ms = this.now()): string {
    return new Date(ms).toISOString().replace(/\.\d+/, "");
  }

  node(prefix: string): Node {
    const id = ++this.lastId;
    return { id, node_id: `${prefix}_${Buffer.from(`node:${id}`).toString("base64url")}` };
  }

  /** Finds an account, or makes it. */
  user(login: string, type: User["type"] = login.endsWith("[bot]") ? "Bot" : "User"): User {
    const user = this.users.get(login.toLowerCase()) ?? {
      ...this.node("U"),
      login,
      type,
      url: `${this.apiUrl}/users/${login}`,
      html_url: `${this.url}/${login}`,
      avatar_url: `${this.url}/avatars/${login}`,
    };
    this.users.set(login.toLowerCase(), user);
    return user;
  }

  /** The account keeps its id and its roles, and its old login is free for anyone. */
  rename(from: string, to: string): void {
    const user = Object.assign(this.user(from), { login: to });
    this.users.delete(from.toLowerCase());
    this.users.set(to.toLowerCase(), user);
    for (const { members } of this.repositories.values()) {
      const membership = members.get(from);
      if (membership) members.set(to, membership).delete(from);
    }
  }

  repository(fullName: string): Repository | undefined {
    return this.repositories.get(fullName.toLowerCase());
  }

  /** The account of a token, unless the token is unknown or has expired. */
  actor(token: string): Actor | undefined {
    const actor = this.tokens.get(token);
    return actor?.grant && actor.grant.expiresAt <= this.now() ? undefined : actor;
  }

  /** The fields of something that `user` writes in `repo` now. */
  authored(prefix: string, repo: Repository, user: User): Omit<Authored, "url" | "html_url"> {
    const author_association = repo.members.get(user.login)?.association ?? "NONE";
    return {
      ...this.node(prefix),
      user,
      author_association,
      created_at: this.timestamp(),
      updated_at: this.timestamp(),
    };
  }
}
