// Who may sign in, and as what.
import type { Person, Role } from "../../protocol/people.ts";
import type { Core } from "../core.ts";
import type { Database, Row } from "../database/client.ts";
import { Failure } from "../failure.ts";
import { explainGitHubError, statusOf } from "../github/errors.ts";

/** The admin token's user is not among them, so nobody can lock the install. */
const ALLOWED = { role: { not: null }, githubId: { not: null } } as const;

export async function listPeople(db: Database): Promise<Person[]> {
  return (await db.user.findMany({ where: ALLOWED, orderBy: { login: "asc" } })).map(describe);
}

/** Lets in the account that has this login now, whatever it is called later. */
export async function allowPerson({ db, github }: Core, login: string, role: Role): Promise<Person> {
  const { data: account } = await github
    .anyClient()
    .then((client) => client.users.getByUsername({ username: login }))
    .catch((error: unknown) => {
      if (statusOf(error) === 404) throw new Failure("not_found", `GitHub has no account ${login}.`);
      throw explainGitHubError(error, `look up ${login}`);
    });
  if (account.type !== "User")
    throw new Failure("bad_request", `${account.login} is not a person's account. Add people one by one.`);
  const [githubId, details] = [String(account.id), { login: account.login, role }];
  return describe(await db.user.upsert({ where: { githubId }, create: { githubId, ...details }, update: details }));
}

/** Null shuts them out. Their tasks stay, but no session or token of theirs works again if they come back. */
export function setRole(db: Database, id: string, role: Role | null): Promise<Person> {
  return db.$transaction(async (tx) => {
    const [user] = await tx.user.updateManyAndReturn({ where: { id, ...ALLOWED }, data: { role } });
    if (!user) throw new Failure("not_found", `There is no person ${id}.`);
    if (!role) {
      await tx.session.deleteMany({ where: { userId: id } });
      await tx.apiToken.deleteMany({ where: { userId: id } });
    }
    return describe(user);
  });
}

/** Notes the sign-in of a GitHub account, if it is allowed. */
export async function admit(db: Database, githubId: string, login: string): Promise<Row.User | undefined> {
  const where = { ...ALLOWED, githubId };
  return (await db.user.updateManyAndReturn({ where, data: { login, signedInAt: new Date() } }))[0];
}

function describe({ id, login, role, signedInAt }: Row.User): Person {
  return { id, login, role, signedInAt: signedInAt?.toISOString() ?? null };
}
