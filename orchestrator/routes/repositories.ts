import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import { splitName } from "../../core/github/client.ts";
import { explainGitHubError } from "../../core/github/errors.ts";
import { visibleRepositories } from "../../core/people/access.ts";
import { findRepository, useRepository } from "../../core/tasks/repositories.ts";
import { getTask } from "../../core/tasks/views.ts";
import type { Repository } from "../../protocol/api/repositories.ts";
import { listOpenIssues, startIssue } from "../github/requests/picked.ts";
import { route } from "./route.ts";

const MAX_REPOSITORIES = 1000;
const RECENT_TASKS = 200;

export function repositoryRoutes(app: FastifyInstance, core: Core): void {
  route(app, "listRepositories", "user", async ({ actor }) => {
    const ids = (await visibleRepositories(core, actor)) ?? null;
    // With `=`, the planner would read every task for each repository that has none.
    const items = await core.db.$queryRaw<Repository[]>`
      SELECT name, kind::text, "holdForReview", id IS NOT DISTINCT FROM (
        SELECT "repositoryId" FROM "Task" WHERE "repositoryId" >= "Repository".id AND model IS NOT NULL
        ORDER BY "repositoryId" LIMIT 1
      ) AS "hasTasks"
      FROM "Repository" WHERE kind <> 'demo' AND (${ids}::text[] IS NULL OR id = ANY(${ids}::text[]))
      ORDER BY "usedAt" DESC LIMIT ${MAX_REPOSITORIES}`;
    return { items };
  });
  route(app, "addRepository", "admin", ({ actor, body }) => useRepository(core, actor, body.repo));

  route(app, "listBranches", "user", async ({ actor, query }) => {
    const repository = await findRepository(core, actor, query.repo, "read");
    return { items: await (repository.kind === "github" ? branchesOnGitHub : recentBases)(core, repository) };
  });

  route(app, "listIssues", "user", async ({ actor, query }) =>
    listOpenIssues(core, await findRepository(core, actor, query.repo, "read")).catch(explained("list the issues")),
  );
  route(app, "startIssue", "user", async ({ actor, body }) => getTask(core.db, await startIssue(core, actor, body)));
}

function explained(doing: string): (error: unknown) => never {
  return (error) => {
    throw explainGitHubError(error, doing);
  };
}

/** GitHub sorts by name, so where there are many, those in use might be missing without the recent bases. */
async function branchesOnGitHub(core: Core, repository: Row.Repository): Promise<string[]> {
  const { data } = await core.github
    .client(repository.name, "fetch")
    .then((client) => client.repos.listBranches({ ...splitName(repository.name), per_page: 100 }))
    .catch(explained("list the branches"));
  return [...new Set([...(await recentBases(core, repository)), ...data.map(({ name }) => name)])];
}

/** The orchestrator runs no git, so this is all that it knows of other hosts' branches. */
async function recentBases({ db }: Core, { id: repositoryId }: Row.Repository): Promise<string[]> {
  const tasks = await db.task.findMany({
    where: { repositoryId },
    orderBy: { number: "desc" },
    select: { base: true, resultId: true },
    take: RECENT_TASKS,
  });
  return [...new Set(tasks.flatMap(({ base, resultId }) => (base && resultId ? base : [])))];
}
