import { verify } from "@octokit/webhooks-methods";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import type { Core } from "../../core/core.ts";
import { Failure } from "../../core/failure.ts";
import { explainGitHubError } from "../../core/github/errors.ts";
import { visibleRepositories } from "../../core/people/access.ts";
import { adoptRepository, lookUpOnGitHub, useRepository } from "../../core/tasks/repositories.ts";
import { originOf } from "../access/site.ts";
import { adoptAppRepositories, webhookSecrets } from "../github/hear/repositories.ts";
import { hearWebhook } from "../github/hear/webhook.ts";
import { finishManifestFlow, startManifestFlow } from "../github/manifest.ts";
import { route } from "./route.ts";

/** GitHub sends nothing larger. */
const MAX_DELIVERY_BYTES = 25 << 20;
const LISTED_REQUESTS = 50;

export async function githubRoutes(app: FastifyInstance, core: Core): Promise<void> {
  const { db, connections } = core;

  route(app, "startGitHubApp", "admin", async (request) =>
    startManifestFlow(core, originOf(core.config, request), request.body.organization),
  );
  route(app, "finishGitHubApp", "admin", async ({ body }) => {
    await finishManifestFlow(core, body.code, body.state);
    return connections.describe();
  });

  route(app, "listGitHubRepositories", "admin", async () => {
    await adoptAppRepositories(core).catch((error: unknown) =>
      Promise.reject(explainGitHubError(error, "list the App's repositories")),
    );
    const rows = await db.repository.findMany({ where: { kind: "github" }, orderBy: { name: "asc" } });
    return {
      items: rows.map(({ name, watchedSince, reviewPulls }) => ({
        name,
        mentions: watchedSince !== null,
        reviewPulls,
      })),
      delivery: (await webhookSecrets(core)).length ? ("webhooks" as const) : ("polling" as const),
    };
  });
  route(app, "watchRepository", "admin", async ({ actor, body: { name, mentions, reviewPulls } }) => {
    const known = await useRepository(core, actor, name);
    if (known.kind !== "github")
      throw new Failure("bad_repository", `${name} is not on GitHub. Write it as owner/name.`);
    if (reviewPulls && !mentions)
      throw new Failure("bad_request", "Reviews of new pull requests need mentions to be on.");
    // The name may have passed to another repository. One that is gone can still be switched off.
    const repository = mentions ? await adoptRepository(db, await lookUpOnGitHub(core, known.name)) : known;
    const watchedSince = mentions ? (repository.watchedSince ?? new Date()) : null;
    await db.repository.update({ where: { id: repository.id }, data: { watchedSince, reviewPulls } });
    return { name: repository.name, mentions, reviewPulls };
  });

  route(app, "listGitHubRequests", "user", async ({ actor }) => {
    const where = { login: { not: "" }, repositoryId: { in: await visibleRepositories(core, actor) } };
    const rows = await db.gitHubRequest.findMany({
      where,
      include: { repository: true },
      orderBy: { createdAt: "desc" },
      take: LISTED_REQUESTS,
    });
    return {
      items: rows.map(({ repository, createdAt, ...row }) => ({
        ...row,
        repo: repository.name,
        at: createdAt.toISOString(),
      })),
    };
  });

  await app.register(async (webhooks) => webhookRoute(webhooks, core));
}

function webhookRoute(app: FastifyInstance, core: Core): void {
  // The signature is of the body as it was sent.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "string", bodyLimit: MAX_DELIVERY_BYTES }, (_request, body, done) =>
    done(null, body),
  );

  const schema = { summary: "Signed deliveries from GitHub." };
  app.post<{ Body?: string }>(
    "/webhooks/github",
    { config: { access: "open" }, schema },
    async ({ headers, body = "" }, reply) => {
      const signature = String(headers["x-hub-signature-256"] ?? "");
      const verdicts =
        body && signature
          ? await Promise.all((await webhookSecrets(core)).map((secret) => verify(secret, body, signature)))
          : [];
      if (!verdicts.includes(true))
        throw new Failure("unauthorized", "The signature does not match the webhook's secret.");

      try {
        // A webhook that is made by hand sends a form, unless JSON is chosen.
        const json = headers["content-type"]?.includes("json") ? body : new URLSearchParams(body).get("payload");
        await hearWebhook(core, String(headers["x-github-event"]), JSON.parse(json ?? ""));
      } catch (error) {
        if (error instanceof SyntaxError) throw new Failure("bad_request", "The delivery is not JSON.");
        if (error instanceof z.ZodError)
          throw new Failure("bad_request", `The delivery is not as GitHub sends it: ${z.prettifyError(error)}`);
        throw error;
      }
      return reply.status(202).send({});
    },
  );
}
