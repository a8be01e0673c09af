import type { Row } from "../database/client.ts";

/** Whoever a call is made for. HTTP, MCP and GitHub all hand one to the same operations. */
export interface Actor extends Pick<Row.User, "id" | "login" | "githubId"> {
  role: Row.Role;
  /** A repository where GitHub has just confirmed their write access, so that they may act on all its tasks. */
  maintains?: string;
  /** For the audit log: the dashboard, a token by its name, or GitHub. */
  via?: string;
  address?: string;
}

/** Whom the admin token stands for. GitHub has no user of this name. */
export const BUILT_IN_ADMIN = { id: "admin", login: "admin", githubId: null, role: "admin" } as const satisfies Actor;

/** A user with no role may not sign in, and so is no actor. */
export function asActor({ id, login, githubId, role }: Row.User): Actor | undefined {
  return role ? { id, login, githubId, role } : undefined;
}
