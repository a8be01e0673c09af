import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Core } from "../../core/core.ts";
import { Failure } from "../../core/failure.ts";
import { readAudit } from "../../core/people/audit.ts";
import { readLedger, setBudget } from "../../core/people/budgets.ts";
import { allowPerson, listPeople, setRole } from "../../core/people/roster.ts";
import { decideSubmodule, listSubmodules } from "../../core/people/submodules.ts";
import { findRepository } from "../../core/tasks/repositories.ts";
import type { Person, Role } from "../../protocol/people.ts";
import { route } from "./route.ts";

const NOT_ON_GITHUB = { kind: { not: "github" } } as const;

export function peopleRoutes(app: FastifyInstance, core: Core): void {
  const { db } = core;

  async function changeRole(request: FastifyRequest, id: string, role: Role | null): Promise<Person> {
    const person = await setRole(db, id, role);
    request.subject = person.login;
    return person;
  }
  route(app, "listPeople", "admin", async () => ({ items: await listPeople(db) }));
  route(app, "allowPerson", "admin", ({ body }) => allowPerson(core, body.login, body.role));
  route(app, "setRole", "admin", (request) => changeRole(request, request.params.id, request.body.role));
  route(app, "removePerson", "admin", (request) => changeRole(request, request.params.id, null));

  route(app, "listSharing", "admin", async () => ({
    items: await db.repository.findMany({ where: NOT_ON_GITHUB, orderBy: { name: "asc" } }),
  }));
  route(app, "shareRepository", "admin", async (request) => {
    const { params, body: data } = request;
    const [repository] = await db.repository.updateManyAndReturn({ where: { ...params, ...NOT_ON_GITHUB }, data });
    if (!repository) throw new Failure("not_found", `There is no repository ${params.id} outside GitHub.`);
    request.subject = repository.name;
    return repository;
  });

  route(app, "listSubmodules", "admin", async ({ actor, query }) => ({
    items: listSubmodules(await findRepository(core, actor, query.repo, "read")),
  }));
  route(app, "decideSubmodule", "admin", async (request) => {
    const { actor, query, body } = request;
    const repository = await findRepository(core, actor, query.repo, "write");
    request.subject = body.url;
    return { items: await decideSubmodule(db, repository, body.url, body.approved) };
  });

  route(app, "listBudgets", "admin", ({ params }) => readLedger(db, params.scope));
  route(app, "setBudget", "admin", async (request) => {
    const { scope, id } = request.params;
    request.subject = await setBudget(db, scope, id, request.body.dollars);
    return readLedger(db, scope);
  });

  route(app, "readAudit", "admin", ({ query }) => readAudit(db, query));
}
