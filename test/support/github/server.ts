import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { serve } from "../loopback.ts";
import { createApi } from "./api.ts";
import { Faults, type LoggedRequest } from "./faults.ts";
import { GIT_PATH, serveGit } from "./git-http.ts";
import { matchRoute, type Reply, replyOf, toJson } from "./http.ts";
import { Hub } from "./hub.ts";
import { LFS_PATH, serveLfs } from "./lfs.ts";
import { dispatch, webRoutes } from "./routes.ts";

/** One address serves git, the API and the few pages. Enterprise Server has its API under a prefix. */
export async function startServer(enterprise: boolean) {
  const requests: LoggedRequest[] = [];
  const [before, after] = [new Faults(), new Faults()];
  const server = await serve(handle);
  const hub = new Hub(server.url, enterprise ? `${server.url}/api/v3` : server.url);
  const serveApi = createApi(hub);

  /** The path within the API, if it leads there. */
  function apiPathOf(line: string, path: string): string | undefined {
    if (enterprise) return /^\/api(?:\/v3(?!\/graphql)|(?=\/graphql$))(\/.*)/.exec(path)?.[1];
    return Object.keys(webRoutes).some((route) => matchRoute(route, line)) ? undefined : path;
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = "GET", headers } = incoming;
    const url = new URL(incoming.url ?? "/", server.url);
    const line = `${method} ${url.pathname}`;
    const bytes = await buffer(incoming);
    const isLfs = LFS_PATH.test(url.pathname);
    const isGit = isLfs || GIT_PATH.test(url.pathname);
    const apiPath = isGit ? undefined : apiPathOf(line, url.pathname);
    const body = apiPath || isLfs ? parseJson(bytes) : isGit ? undefined : parseForm(bytes);
    const query = Object.fromEntries(url.searchParams);
    const request: LoggedRequest = { method, path: apiPath ?? url.pathname, query, headers, body };
    requests.push(request);

    let outcome = await before.strike(request);
    if (!outcome) {
      const reply = await replyOf(() => {
        if (isLfs) return serveLfs(hub, incoming, url, bytes);
        if (isGit) return serveGit(hub, incoming, url, bytes);
        return apiPath ? serveApi(request, url) : dispatch(webRoutes, line, { hub, url, body, actor: undefined });
      });
      outcome = (await after.strike(request)) ?? reply;
    }
    if (outcome === "hang up") return void response.destroy();
    request.status = outcome.status;
    send(response.setHeader("date", new Date(hub.now()).toUTCString()), outcome);
  }

  return { hub, requests, before, after, close: server.close };
}

function parseJson(bytes: Buffer): unknown {
  try {
    return bytes.length > 0 ? JSON.parse(bytes.toString()) : undefined;
  } catch (error) {
    return error;
  }
}

function parseForm(bytes: Buffer): unknown {
  return Object.fromEntries(new URLSearchParams(bytes.toString()));
}

function send(response: ServerResponse, { status, body, headers }: Reply): void {
  const isRaw = body === undefined || typeof body === "string" || Buffer.isBuffer(body);
  const type = isRaw ? "text/plain" : "application/json";
  response.writeHead(status, { "content-type": `${type}; charset=utf-8`, ...headers });
  response.end(isRaw ? body : toJson(body));
}
