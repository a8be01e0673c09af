import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { serve } from "../loopback.ts";
import { authenticate } from "./access.ts";
import { Faults, type LoggedRequest } from "./faults.ts";
import { GIT_PATH, serveGit } from "./git-http.ts";
import { type Reply, refusal, replyOf } from "./http.ts";
import { Hub } from "./hub.ts";
import { dispatch } from "./routes.ts";

export async function startServer() {
  const requests: LoggedRequest[] = [];
  const [before, after] = [new Faults(), new Faults()];
  const server = await serve(handle);
  const hub = new Hub(server.url, server.url);

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = "GET", headers } = incoming;
    const url = new URL(incoming.url ?? "/", server.url);
    const bytes = await buffer(incoming);
    const isGit = GIT_PATH.test(url.pathname);
    const body = isGit ? undefined : parseBody(bytes.toString());
    const query = Object.fromEntries(url.searchParams);
    const request: LoggedRequest = { method, path: url.pathname, query, headers, body };
    requests.push(request);

    let outcome = await before.strike(request);
    if (!outcome) {
      const reply = await replyOf(() => (isGit ? serveGit(hub, incoming, url, bytes) : serveApi(request, url)));
      outcome = (await after.strike(request)) ?? reply;
    }
    if (outcome === "hang up") return void response.destroy();
    request.status = outcome.status;
    send(response, outcome);
  }

  function serveApi({ method, path, headers, body }: LoggedRequest, url: URL): unknown {
    if (body instanceof SyntaxError) throw refusal(400, "Problems parsing JSON");
    return dispatch(`${method} ${path}`, {
      hub,
      url,
      body,
      actor: authenticate(hub, headers.authorization?.toString()),
    });
  }

  return { hub, requests, before, after, close: server.close };
}

function parseBody(text: string): unknown {
  try {
    return text ? JSON.parse(text) : undefined;
  } catch (error) {
    return error;
  }
}

function send(response: ServerResponse, { status, body, headers }: Reply): void {
  const isRaw = body === undefined || typeof body === "string" || Buffer.isBuffer(body);
  response.writeHead(status, {
    "content-type": `${isRaw ? "text/plain" : "application/json"}; charset=utf-8`,
    ...headers,
  });
  response.end(isRaw ? body : JSON.stringify(body));
}
