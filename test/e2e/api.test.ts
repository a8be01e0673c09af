import { once } from "node:events";
import { request } from "node:http";
import { describe, expect, test } from "vitest";
import { apiError } from "../support/chat-completions.ts";
import { createRepo } from "../support/git.ts";
import { CLOSED_ADDRESS } from "../support/loopback.ts";
import { shell } from "../support/model.ts";
import { startSuite } from "../support/suite.ts";

const { model, drydock } = await startSuite({ DRYDOCK_CONCURRENCY: "4" });
const repo = createRepo({ "README.md": "" });
const absent = `${repo.path}/absent`;
const authorization = `Bearer ${drydock.token}`;

/** `fetch` will not send another Host. */
async function statusOf(method: string, path: string, headers: Record<string, string> = {}, body = "") {
  const [response] = await once(request(drydock.url + path, { method, headers, agent: false }).end(body), "response");
  response.destroy();
  return response.statusCode;
}

async function post(body: unknown, headers: Record<string, string> = {}) {
  const response = await drydock.fetch("/api/v1/tasks", {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  return { http: response.status, ...((await response.json()) as { id?: string; message?: string }) };
}

describe("access", () => {
  async function signIn() {
    const header = (await drydock.fetch("/api/v1/session", { method: "POST" })).headers.get("set-cookie");
    expect(header).toMatch(/HttpOnly.*SameSite=Strict/);
    return header.split(";")[0];
  }

  test("every documented call refuses strangers, other sites and other host names", async () => {
    const { paths } = (await (await drydock.fetch("/api/v1/openapi.json")).json()) as { paths: object };
    const calls = Object.entries(paths).flatMap(([path, item]) =>
      Object.keys(item)
        .filter((method) => !["open", "visitor"].includes(item[method]["x-access"]))
        .map((method) => [method, path.replace(/{\w+}/g, "1")]),
    );
    expect(calls.map(String)).toEqual(
      expect.arrayContaining(["post,/mcp", "get,/metrics", "get,/api/v1/tasks/1/diff"]),
    );

    const cookie = await signIn();
    const refusals: [Record<string, string>, number][] = [
      [{}, 401],
      [{ authorization: "Bearer wrong" }, 401],
      [{ cookie: `${cookie}x` }, 401],
      [{ cookie, origin: "https://other.example" }, 403],
      [{ cookie, origin: `http://${CLOSED_ADDRESS}` }, 403],
      [{ cookie, origin: "null" }, 403],
      [{ cookie, "sec-fetch-site": "cross-site" }, 403],
      [{ authorization, host: "rebound.example", origin: "http://rebound.example" }, 403],
    ];
    for (const [method, path] of calls) {
      const statuses = await Promise.all(refusals.map(([headers]) => statusOf(method, path, headers)));
      expect(statuses, `${method} ${path}`).toEqual(refusals.map(([, status]) => status));
    }
    expect(await statusOf("GET", "/healthz", { host: "balancer.example" })).toBe(200);
    expect((await fetch(`${drydock.url}/metrics`)).headers.get("www-authenticate")).toBe("Bearer");
  });

  test("a session works from the dashboard, never by a form, and not after signing out", async () => {
    const headers = { cookie: await signIn(), origin: drydock.url };
    const task = JSON.stringify({ repo: absent, prompt: "by form" });
    const submitAs = (type: string) => statusOf("POST", "/api/v1/tasks", { ...headers, "content-type": type }, task);
    expect(await submitAs("text/plain")).toBe(400);
    expect(await submitAs("application/x-www-form-urlencoded")).toBe(415);
    expect(await submitAs("application/json")).toBe(201);
    expect(await statusOf("DELETE", "/api/v1/session", headers)).toBe(200);
    expect(await submitAs("application/json")).toBe(401);
  });
});

test("the dashboard's files come compressed to those who accept it, and only assets are cached", async () => {
  const page = await fetch(`${drydock.url}/tasks/1`);
  expect(page.headers.get("cache-control")).not.toContain("immutable");
  const [script] = /\/assets\/[^"]+\.js/.exec(await page.text());
  const bodies = new Set();
  for (const encoding of ["br", "gzip", "identity"]) {
    const response = await fetch(drydock.url + script, { headers: { "accept-encoding": encoding } });
    expect(response.headers.get("content-encoding") ?? "identity").toBe(encoding);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "content-type": expect.stringContaining("javascript"),
      "cache-control": expect.stringContaining("immutable"),
      vary: expect.stringMatching(/accept-encoding/i),
    });
    bodies.add(await response.text());
  }
  expect(bodies.size).toBe(1);
});

test("calls with one Idempotency-Key make one task", async () => {
  const key = { "idempotency-key": "order-1" };
  const answers = await Promise.all([1, 2, 3, 4].map(() => post({ repo: absent, prompt: "once" }, key)));
  expect(answers).toMatchObject(Array(4).fill({ http: 201, id: answers[0].id }));
  expect(await post({ repo: absent, prompt: "another" }, key)).toMatchObject({ http: 409 });
});

test("pages hold each task once, newest first, while more arrive", async () => {
  const ids = [];
  for (const n of [1, 2, 3, 4]) ids.unshift((await drydock.submit(absent, `page ${n}`)).id);
  const first = await drydock.client.call("listTasks", { query: { limit: 2 } });
  await drydock.submit(absent, "newcomer");
  const rest = await drydock.client.call("listTasks", { query: { cursor: first.nextCursor } });
  expect([...first.items, ...rest.items].slice(0, 4).map(({ id }) => id)).toEqual(ids);
  expect(rest.nextCursor).toBeNull();
});

test("the event stream resumes after Last-Event-ID, and goes on live", async () => {
  const { id, lastEvent } = await drydock.run(absent, "stream");
  const response = await drydock.fetch(`/api/v1/tasks/${id}/events`, {
    headers: { "last-event-id": String(lastEvent - 1) },
  });
  await drydock.say(id, "again 🚢");
  await drydock.ended(id);
  const expected = (await drydock.events(id)).slice(lastEvent - 1);

  let text = "";
  const received = () => [...text.matchAll(/^id: (\d+)\ndata: (.*)\n\n/gm)];
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (received().length >= expected.length) break;
  }
  expect(received().map(([, , data]) => JSON.parse(data))).toEqual(expected);
  expect(received().map(([, seq]) => Number(seq))).toEqual(expected.map((_, index) => lastEvent + index));
});

test.for([
  [{ prompt: " \n" }, "The prompt is empty."],
  [{ prompt: undefined }, "The prompt is missing"],
  [{ prompt: "a\0b" }, "The prompt holds a NUL character."],
  [{ base: "a\0b" }, "The base holds a NUL character."],
  [{ repo: "--upload-pack=x" }, "is not a repository's name"],
  [{ repo: `http://user:secret@${CLOSED_ADDRESS}/x.git` }, "Leave the password or token out"],
  [{ attempts: 0 }, "attempts"],
  [{ branch: "main" }, "branch"],
] as const)("%j is refused with its cause", async ([change, cause]) => {
  const answer = await post({ repo: repo.path, prompt: "fine", ...change });
  expect(answer).toMatchObject({ http: 400, message: expect.stringContaining(cause) });
});

test("broken JSON, broken Unicode and unknown tasks are no faults of the server", async () => {
  expect(await post("{")).toMatchObject({ http: 400 });
  expect(await post({ repo: absent, prompt: "half \ud83d" })).toMatchObject({ http: 201, prompt: "half \uFFFD" });
  for (const field of ["repo", "base"]) {
    expect((await post({ repo: absent, prompt: "p", [field]: `${absent}\ud83d` })).http).toBeLessThan(500);
  }
  for (const path of ["", "/events", "/history", "/files", "/diff"]) {
    expect(await statusOf("GET", `/api/v1/tasks/unknown${path}`, { authorization })).toBe(404);
  }
});

model.script("stale key", [apiError(401, `Incorrect API key provided: ${model.apiKey}`)]);
model.script("misspelt model", [apiError(404, "The model does not exist")]);

test.concurrent.for([
  ["unknown repository", absent, undefined, `The repository ${absent} was not found`],
  ["unknown base", repo, "nowhere", 'no branch, tag or commit "nowhere"'],
  ["broken settings", createRepo({ ".drydock.yml": "setup: a\ntset: b\n" }), undefined, ".drydock.yml, line 2: tset"],
  ["stale key", repo, undefined, "refused the API key: Incorrect API key provided: [key]"],
  ["misspelt model", repo, undefined, "The model compatible/scripted was not found"],
] as const)("%s: the task fails with the cause, and keeps its prompt", async ([prompt, target, base, cause]) => {
  const task = await drydock.run(target, prompt, { base });
  expect(task).toMatchObject({ status: "failed", prompt, error: expect.stringContaining(cause) });
});

test("/metrics counts the tasks", async () => {
  model.script("counted", [shell("echo hello > greeting")]);
  await drydock.run(repo, "counted");
  expect(await (await drydock.fetch("/metrics")).text()).toContain('drydock_tasks{status="completed"} 1\n');
});
