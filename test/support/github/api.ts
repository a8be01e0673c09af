// What every API request passes through: credentials, rate limits and ETags.
import { createHash } from "node:crypto";
import { authenticate } from "./access.ts";
import type { LoggedRequest } from "./faults.ts";
import { Reply, refusal, replyOf, toJson } from "./http.ts";
import type { Hub } from "./hub.ts";
import { authenticateApp, JWT_PATH } from "./jwt.ts";
import { Limits } from "./limits.ts";
import type { User } from "./records.ts";
import { apiRoutes, dispatch } from "./routes.ts";

export function createApi(hub: Hub) {
  const limitsByUser = new Map<User | undefined, Limits>();

  return async function serveApi(request: LoggedRequest, url: URL): Promise<Reply> {
    const { method, path, headers, body } = request;
    if (body instanceof SyntaxError) throw refusal(400, "Problems parsing JSON");
    const app = JWT_PATH.test(path) ? authenticateApp(hub, headers.authorization) : undefined;
    const actor = app ? undefined : authenticate(hub, headers.authorization);
    const limits = limitsByUser.get(actor?.user) ?? new Limits(hub);
    limitsByUser.set(actor?.user, limits);

    const reply = await replyOf(() => {
      limits.admit(createsContent(request));
      return dispatch(apiRoutes, `${method} ${path}`, { hub, url, body, actor, app });
    });
    return limits.charge(method === "GET" && reply.status === 200 ? withEtag(reply, headers["if-none-match"]) : reply);
  };
}

function createsContent({ method, path, body }: LoggedRequest): boolean {
  if (path === "/graphql") return /^\s*mutation\b/.test(Object(body).query);
  return method === "POST" && path.startsWith("/repos/");
}

/** The tag covers one page's body only, so a first page can be unchanged while a later one has grown. */
function withEtag({ body, headers }: Reply, known: string | undefined): Reply {
  const etag = `W/"${createHash("sha256").update(toJson(body)).digest("hex")}"`;
  return known === etag ? new Reply(304, undefined, { etag }) : new Reply(200, body, { ...headers, etag });
}
