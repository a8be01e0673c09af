// Whoever can push can name any repository as a submodule, and have set-up send it out. So Drydock's credentials are
// used for one only once an admin has approved it for that repository. From then on it counts as a part of it.
import type { Submodule } from "../../protocol/people.ts";
import type { Database, Row } from "../database/client.ts";
import { Failure } from "../failure.ts";
import { count } from "../text.ts";

export const UNAPPROVED = "submodule_unapproved";

/** By URL. Null for one that waits for an admin. */
export type Approvals = Map<string, Submodule["approved"]>;

export function approvalsOf({ submodulesJson }: Pick<Row.Repository, "submodulesJson">): Approvals {
  return new Map(Object.entries(JSON.parse(submodulesJson)));
}

export function approvedUrls(approvals: Approvals): string[] {
  return [...approvals.keys()].filter((url) => approvals.get(url));
}

export function listSubmodules(repository: Row.Repository): Submodule[] {
  return Array.from(approvalsOf(repository), ([url, approved]) => ({ url, approved })).sort((a, b) =>
    a.url.localeCompare(b.url),
  );
}

/** Fails if there are any, and puts them before the admins in the place of those that waited until now. */
export async function requireDecided(db: Database, repositoryId: string, undecided: Set<string>): Promise<void> {
  const [first, ...others] = undecided;
  if (!first) return;
  const waiting = JSON.stringify(Object.fromEntries(Array.from(undecided, (url) => [url, null])));
  await db.$executeRaw`
    UPDATE "Repository" SET "submodulesJson" = ${waiting}::text::jsonb || jsonb_strip_nulls("submodulesJson"::jsonb)
    WHERE id = ${repositoryId}`;
  const named = first + (others.length ? ` and ${count(others.length, "other")}` : "");
  throw new Failure(
    UNAPPROVED,
    `The submodule ${named} could not be fetched without Drydock's credentials, and using those needs an admin's word. In Settings → Repositories, open this repository, and under Submodules choose Approve or Leave empty. Then retry.`,
  );
}

export async function decideSubmodule(
  db: Database,
  { id, name }: Row.Repository,
  url: string,
  approved: boolean,
): Promise<Submodule[]> {
  const [changed] = await db.$queryRaw<Row.Repository[]>`
    UPDATE "Repository" SET "submodulesJson" = "submodulesJson"::jsonb || jsonb_build_object(${url}::text, ${approved}::boolean)
    WHERE id = ${id} AND "submodulesJson"::jsonb ? ${url} RETURNING *`;
  if (!changed) throw new Failure("not_found", `No task in ${name} has needed a submodule ${url}.`);
  return listSubmodules(changed);
}
