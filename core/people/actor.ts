import type { Row } from "../database/client.ts";

/** The id of the user whom the admin token stands for. */
export const BUILT_IN_ADMIN = "admin";

/** Whoever a call is made for. HTTP, MCP and GitHub all hand one to the same operations. */
export interface Actor extends Pick<Row.User, "id" | "login" | "githubId"> {
  role: Row.Role;
  /** A repository where GitHub has just confirmed their write access, so that they may act on all its tasks. */
  maintains?: string;
}

/** A user with no role may not sign in, and so is no actor. */
export function asActor({ id, login, githubId, role }: Row.User): Actor | undefined {
  return role ? { id, login, githubId, role } : undefined;
}
