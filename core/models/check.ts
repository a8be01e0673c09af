import { providerOf } from "../../protocol/connections.ts";
import type { KeyCheck } from "../../protocol/models.ts";
import { Failure, messageOf } from "../failure.ts";
import { type Endpoint, openModel } from "./providers.ts";
import { requestReply } from "./reply.ts";
import type { Route } from "./routes.ts";

/** Makes one short call on each route, and says for each why the model did not answer. */
export function checkRoutes(routes: Route[]): Promise<KeyCheck[]> {
  return Promise.all(
    routes.map(async ({ label, endpoint }) => ({
      route: label,
      error: await call(endpoint).then(() => null, messageOf),
    })),
  );
}

/** Throws a `Failure` that names the cause, unless the model answers on every route. */
export async function checkModel(routes: Route[]): Promise<void> {
  const checks = await checkRoutes(routes);
  const errors = checks.flatMap(({ route, error }) => (error ? (checks[1] ? `${route}: ` : "") + error : []));
  if (errors.length) throw new Failure("model_check_failed", errors.join(" "));
}

async function call(endpoint: Endpoint): Promise<void> {
  const model = await openModel(endpoint);
  if (providerOf(endpoint.model) === "replay") return;
  await requestReply(model, {
    messages: [{ role: "user", content: [{ type: "text", text: "Reply with the one word OK." }] }],
    signal: new AbortController().signal,
    idleSeconds: 60,
    totalSeconds: 120,
  });
}
