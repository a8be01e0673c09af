import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import type { GitHub } from "../support/github/index.ts";

export type Visitor = ReturnType<typeof visitor>;

/** A browser without its pages: it keeps cookies. Unlike `fetch`, it sends any Host that it is told to. */
export function visitor(url: string, usualHeaders: Record<string, string> = {}) {
  const jar = new Map<string, string>();
  const headers = () => ({ cookie: [...jar].map((pair) => pair.join("=")).join("; "), ...usualHeaders });

  /** Leaves the answer's body unread. `path` may be a whole address, to reach another orchestrator. */
  async function open(method: string, path: string, body?: object) {
    const options = { method, agent: false, headers: { ...headers(), "content-type": "application/json" } };
    const [response] = await once(request(new URL(path, url), options).end(JSON.stringify(body)), "response");
    for (const line of response.headers["set-cookie"] ?? []) {
      const [, name, value] = /^(.*?)=([^;]*)/.exec(line);
      if (value) jar.set(name, value);
      else jar.delete(name);
    }
    return response;
  }

  async function send(method: string, path: string, body?: object) {
    const response = await open(method, path, body);
    const isStream = response.headers["content-type"]?.includes("event-stream");
    const raw = isStream ? "" : await text(response);
    response.destroy();
    const isJson = response.headers["content-type"]?.includes("application/json");
    return { status: response.statusCode, headers: response.headers, raw, body: isJson ? JSON.parse(raw) : undefined };
  }

  /** Goes to GitHub as `login`, and returns what GitHub sends back. */
  async function authorize(github: GitHub, login: string) {
    const { body } = await send("POST", "/api/v1/session/github/start");
    github.visitAs(login);
    const back = (await fetch(body.url, { redirect: "manual" })).headers.get("location");
    return Object.fromEntries(new URL(back).searchParams);
  }

  return {
    jar,
    headers,
    open,
    send,
    authorize,
    get: (path: string) => send("GET", path),
    post: (path: string, body?: object) => send("POST", path, body),
    signIn: async (github: GitHub, login: string) =>
      send("POST", "/api/v1/session/github", await authorize(github, login)),
  };
}
