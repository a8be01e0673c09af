import { once } from "node:events";
import { describe, expect, test } from "vitest";
import WebSocket from "ws";
import { createRepo } from "../support/git.ts";
import { shell } from "../support/model.ts";
import { startTeam } from "./team.ts";
import { type Visitor, visitor } from "./visitor.ts";

const { model, github, drydock, join, withToken, auditOf } = await startTeam({ DRYDOCK_WRITES_PER_MINUTE: "1000" });
const admin = withToken(drydock.token);
const [writer, reader, stranger, viewer] = [
  await join("maintainer"),
  await join("reader"),
  await join("outsider"),
  await join("onlooker", "viewer"),
];

const hidden = github.createRepo("acme/hush-hush", { "app.txt": "one\n" });
hidden.setRole("onlooker", "write");
model.script("hush prompt", [shell("echo hush > app.txt")]);
const task = await drydock.run(hidden, "hush prompt");
await hidden.as("maintainer").openIssue({ body: "@agent help" });

/** A task that ends at once, with no container. */
const stub = (repo: string) => ({ repo, prompt: "p", base: "no-such-branch" });
const listedFor = async (who: Visitor) => (await who.get("/api/v1/tasks")).body.items.map(({ id }) => id);
const statusFor = async (who: Visitor, id: string) => (await who.get(`/api/v1/tasks/${id}`)).status;

const note = await drydock.client.call("addNote", { body: { repo: hidden.fullName, text: "A hush note." } });

const calls = Object.entries((await admin.get("/api/v1/openapi.json")).body.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    name: `${method.toUpperCase()} ${path}`,
    path,
    method,
    rule: operation["x-access"],
    queries: (operation.parameters ?? []).filter((one) => one.in === "query").map(({ name }) => name),
    send: (who: Visitor, id = "1", query = "") =>
      who.send(method, path.replace("{id}", id).replace(/{\w+}/g, "1") + query),
  })),
);
const namesOf = (some: typeof calls) => some.map(({ name }) => name).sort();
const forUsers = calls.filter(({ rule }) => ["user", "reader", "writer"].includes(rule));
const onTasks = forUsers.filter(({ path }) => path.startsWith("/api/v1/tasks/{id}"));

describe("the OpenAPI document", () => {
  test("gives every route a rule, and few of them a lax one", () => {
    expect(namesOf(calls.filter(({ rule }) => !rule))).toEqual([]);
    expect(namesOf(calls.filter(({ rule }) => ["open", "page", "visitor"].includes(rule)))).toEqual([
      "GET /api/v1/session/options",
      "GET /healthz",
      "GET /livez",
      "POST /api/v1/session/github",
      "POST /api/v1/session/github/start",
      "POST /webhooks/automations/{automationId}",
      "POST /webhooks/github",
    ]);
    expect(namesOf(calls.filter(({ rule, method }) => rule === "reader" && method !== "get"))).toEqual([
      "DELETE /api/v1/session",
      "DELETE /api/v1/tokens/{id}",
      "POST /api/v1/session",
      "POST /api/v1/tokens",
      "POST /mcp",
    ]);
  });

  test("has few routes with an id that the guard does not know, and that must check it themselves", () => {
    const unknown = forUsers.filter(
      ({ path }) => path.includes("{") && !/tasks\/{id}|{taskId}|{repositoryId}/.test(path),
    );
    expect(new Set(unknown.map(({ path }) => path.split("/")[3]))).toEqual(
      new Set(["tokens", "task-ids", "notes", "batches", "automations"]),
    );
  });

  test("has no admin's route that a member can call", async () => {
    const forAdmins = calls.filter(({ rule }) => rule === "admin");
    expect(namesOf(forAdmins)).toEqual(expect.arrayContaining(["GET /metrics", "GET /api/v1/environment"]));
    for (const { name, send } of forAdmins) expect((await send(writer)).status, name).toBe(403);
  });

  test("has no task route that tells a stranger that the task exists", async () => {
    expect(onTasks.length).toBeGreaterThan(15);
    for (const { name, send } of onTasks) {
      const { status, body } = await send(stranger, task.id);
      expect({ status, body }, name).toEqual({
        status: 404,
        body: { code: "not_found", message: `There is no task ${task.id}.` },
      });
    }
  });

  test.for([
    ["a viewer who can write on GitHub", viewer],
    ["a member who can only read there", reader],
  ] as const)("lets %s read a task, and change nothing", async ([, who]) => {
    for (const { name, send, method, rule } of onTasks) {
      const reads = method === "get" && rule !== "writer";
      const expected = reads ? (await send(admin, task.id)).status : 403;
      expect((await send(who, task.id)).status, name).toBe(expected);
    }
    expect((await who.post("/api/v1/tasks", stub(hidden.fullName))).status).toBe(403);
    expect(await listedFor(who)).toEqual([task.id]);
  });

  test("has no other route on which a viewer writes", async () => {
    for (const { name, send } of forUsers.filter(({ method, rule }) => method !== "get" && rule !== "reader"))
      expect((await send(viewer, task.id)).status, name).toBe(403);
  });

  test("has no list that shows a stranger the repository or its task", async () => {
    const lists = forUsers.filter(({ method, path }) => method === "get" && !path.includes("{"));
    const telling = [];
    for (const { name, send, queries } of lists) {
      if ((await send(reader)).raw.includes("hush")) telling.push(name);
      const { raw } = await send(stranger);
      expect(raw, name).not.toMatch(new RegExp(`hush|${task.id}`));
      if (queries.includes("repo"))
        expect((await send(stranger, "", `?repo=${hidden.fullName}`)).status, name).toBeOneOf([400, 404]);
    }
    expect(telling).toEqual(
      expect.arrayContaining([
        "GET /api/v1/tasks",
        "GET /api/v1/repositories",
        "GET /api/v1/github/requests",
        "GET /api/v1/notes",
        "GET /api/v1/usage",
      ]),
    );
  });
});

test("a stranger cannot tell a hidden repository from none, nor reach its task through a body or MCP", async () => {
  const refusal = async (repo: string) => (await stranger.post("/api/v1/tasks", stub(repo))).raw.replace(repo, "");
  expect(await refusal("ACME/hush-hush")).toBe(await refusal("acme/absent"));
  expect((await stranger.get(`/api/v1/task-ids/${task.id.slice(0, 8)}`)).status).toBe(404);
  expect((await reader.get(`/api/v1/task-ids/${task.id.slice(0, 8)}`)).body).toEqual({ id: task.id });
  for (const [who, status] of [
    [stranger, 404],
    [reader, 403],
  ] as const)
    expect((await who.send("DELETE", `/api/v1/notes/${note.id}`)).status).toBe(status);
  const batch = await stranger.post("/api/v1/batches", { repos: [hidden.fullName], prompt: "p" });
  expect(batch.status).toBe(404);
  const combined = await stranger.post("/api/v1/combinations", { tasks: [task.id, "other"] });
  expect(combined.body).toEqual({ code: "not_found", message: `There is no task ${task.id}.` });

  const mcp = visitor(drydock.url, { ...stranger.headers(), accept: "application/json, text/event-stream" });
  const rpc = async (method: string, params = {}) =>
    (await mcp.post("/mcp", { jsonrpc: "2.0", id: 1, method, params })).body.result;
  const { tools } = await rpc("tools/list");
  expect(tools.length).toBeGreaterThan(4);
  for (const { name, inputSchema } of tools) {
    const values = { id: task.id, prompt: "p", repo: "acme/absent", tasks: [task.id, task.id] };
    const input = Object.fromEntries((inputSchema.required ?? []).map((key: string) => [key, values[key]]));
    const answer = await rpc("tools/call", { name, arguments: input });
    expect(JSON.stringify(answer), name).not.toContain("hush");
    if (input.id) expect(answer.isError, name).toBe(true);
  }
});

test("a member works where they can write, on their own tasks, and it is all in the audit log", async () => {
  const own = (await writer.post("/api/v1/tasks", { ...stub(hidden.fullName), prompt: "private words" })).body;
  expect(own).toMatchObject({ submitter: "maintainer" });
  await drydock.ended(own.id);
  expect((await writer.post(`/api/v1/tasks/${own.id}/retry`)).status).toBe(200);
  expect((await writer.post(`/api/v1/tasks/${task.id}/retry`)).status).toBe(403);
  await expect
    .poll(async () => (await auditOf("MAINTAINER")).slice(0, 3))
    .toEqual(
      expect.arrayContaining(
        [
          { action: "retryTask", target: task.id, refused: true },
          { action: "retryTask", target: own.id, refused: false },
          { action: "createTask", target: `${own.id} repo=${hidden.fullName}`, via: "dashboard", address: "127.0.0.1" },
        ].map((entry) => expect.objectContaining(entry)),
      ),
    );

  const secret = { params: { name: "KEY" }, query: { repo: hidden.fullName }, body: { value: "private words" } };
  await drydock.client.call("setSecret", secret);
  await expect.poll(async () => (await auditOf("admin"))[0]).toMatchObject({ target: `KEY repo=${hidden.fullName}` });
  expect((await admin.get("/api/v1/audit?limit=1000")).raw).not.toContain("private words");
});

test("everyone sees a public repository, and a repository outside GitHub once it is shared", async () => {
  const open = github.createRepo("acme/open", { a: "" }, { private: false });
  // GitHub then does not tell Drydock people's permissions.
  open.setRole("operator", "read");
  const local = createRepo({ a: "" });
  const [onOpen, onLocal] = [
    (await admin.post("/api/v1/tasks", stub(open.fullName))).body,
    (await admin.post("/api/v1/tasks", stub(local.path))).body,
  ];
  expect(await listedFor(stranger)).toEqual([onOpen.id]);
  expect((await stranger.post("/api/v1/tasks", stub(open.fullName))).status).toBe(403);
  expect((await writer.post("/api/v1/tasks", stub(local.path))).status).toBe(404);

  const [{ id }] = (await drydock.client.call("listSharing", {})).items;
  await drydock.client.call("shareRepository", { params: { id }, body: { shared: true } });
  expect(await listedFor(stranger)).toEqual([onLocal.id, onOpen.id]);
  expect((await stranger.post("/api/v1/tasks", stub(local.path))).status).toBe(201);
  expect((await viewer.post("/api/v1/tasks", stub(local.path))).status).toBe(403);
});

describe("a submodule is no way to read a repository that is closed to oneself", () => {
  const url = hidden.cloneUrl;

  function around(name: string, target = "hush-hush", pinned = hidden.head()) {
    const modules = `[submodule "in"]\npath = in\nurl = ../${target}\n`;
    const repo = github.createRepo(`acme/${name}`, { ".gitmodules": modules });
    repo.git("read-tree", "HEAD");
    repo.git("update-index", "--add", "--cacheinfo", `160000,${pinned},in`);
    repo.git("update-ref", "HEAD", repo.git("commit-tree", repo.git("write-tree"), "-p", "HEAD", "-m", "Link"));
    repo.setRole("outsider", "write");
    return repo;
  }
  async function lookInto(repo) {
    model.script("look in", [shell('echo "found: $(ls in)."')]);
    const { errorCode } = await drydock.run(repo, "look in");
    return errorCode ?? model.toolOutputs("look in").at(-1).trim();
  }

  test("until an admin approves it, and only for as long as they do", async () => {
    const front = around("front");
    const path = `/api/v1/submodules?repo=${front.fullName}`;
    const earlier = github.requests.length;
    expect(await lookInto(front)).toBe("submodule_unapproved");
    const asked = github.requests.slice(earlier).filter((request) => request.path.includes("hush-hush"));
    expect(new Set(asked.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
    expect((await admin.get(path)).body.items).toEqual([{ url, approved: null }]);
    expect((await admin.send("PUT", path, { url: front.cloneUrl, approved: true })).status).toBe(404);

    expect((await admin.send("PUT", path, { url, approved: true })).body.items).toEqual([{ url, approved: true }]);
    expect(await lookInto(front)).toBe("found: app.txt.");
    expect(await lookInto(around("next-door"))).toBe("submodule_unapproved");
    await expect
      .poll(async () => (await auditOf("admin")).map(({ target }) => target))
      .toContain(`${url} repo=${front.fullName} approved=true`);

    await drydock.client.call("watchRepository", { body: { name: front.fullName, mentions: true, reviewPulls: true } });
    await front.as("outsider").push({ "new.txt": "new\n" }, { branch: "feature" });
    await front.as("reader").openPull({ head: "feature" });
    const latest = async () => (await drydock.client.call("listGitHubRequests", {})).items[0];
    await expect.poll(latest).toMatchObject({ taskId: null, refusal: expect.stringContaining("private submodule") });

    await admin.send("PUT", path, { url, approved: false });
    expect(await lookInto(front)).toBe("found: .");
  });
});

test("a viewer cannot ask on GitHub either", async () => {
  const issue = await hidden.as("onlooker").openIssue({ body: "@agent change it" });
  await expect.poll(() => hidden.commentsOn(issue)[0]?.body).toContain("A viewer can look");
  await expect.poll(async () => (await auditOf("onlooker"))[0]).toMatchObject({ via: "GitHub", refused: true });
});

describe("when things change on GitHub", () => {
  async function project(name: string, login: string) {
    const repo = github.createRepo(`acme/${name}`, { a: "" });
    repo.setRole(login, "read");
    const { id } = await drydock.ended((await admin.post("/api/v1/tasks", stub(repo.fullName))).body.id);
    return { repo, id, person: await join(login) };
  }

  test("open streams end with the access, and the live socket falls silent", async () => {
    const { repo, id, person } = await project("fleeting", "guest");
    const events = (await person.open("GET", `/api/v1/tasks/${id}/events`)).on("error", () => {}).resume();
    const live = new WebSocket(`${drydock.url}/api/v1/live`, { headers: person.headers() });
    const heard = [];
    live.on("message", (message) => heard.push(JSON.parse(String(message)).id));
    await once(live, "open");
    await drydock.retry(id);
    await expect.poll(() => heard).toContain(id);
    await drydock.ended(id);
    expect(events.destroyed).toBe(false);

    repo.setRole("guest", "none");
    await expect.poll(() => events.destroyed).toBe(true);
    await expect.poll(() => listedFor(person)).not.toContain(id);
    const unseen = (await admin.post("/api/v1/tasks", stub(repo.fullName))).body;
    const seen = (await admin.post("/api/v1/tasks", stub("acme/open"))).body;
    await expect.poll(() => heard).toContain(seen.id);
    expect(heard).not.toContain(unseen.id);

    await drydock.client.call("removePerson", { params: { id: person.id } });
    await expect.poll(() => live.readyState).toBe(WebSocket.CLOSED);
  });

  test("someone who takes a new name keeps their own access, and gains none of whoever takes the old", async () => {
    const { id, person } = await project("theirs", "before");
    github.rename("before", "after");
    hidden.setRole("before", "admin");
    expect([await statusFor(person, id), await statusFor(person, task.id)]).toEqual([200, 404]);
  });

  test("a new repository under an old name does not open the old one's tasks", async () => {
    const { id, person } = await project("reused", "heir");
    github.createRepo("acme/reused", { a: "" }).setRole("heir", "write");
    expect(await statusFor(person, id)).toBe(404);
    await drydock.client.call("watchRepository", { body: { name: "acme/reused", mentions: true, reviewPulls: false } });
    expect((await person.post("/api/v1/tasks", stub("acme/reused"))).status).toBe(201);
    expect(await statusFor(person, id)).toBe(404);
  });

  test("nor does a request reach them once the name is another's", async () => {
    const { repo } = await project("handed-on", "successor");
    const mend = github.before(/handed-on\/collaborators/, { status: 503 }, { times: Number.POSITIVE_INFINITY });
    await repo.as("maintainer").openIssue({ body: "@agent help" });
    await github.delivered();
    github.createRepo(repo.fullName, { a: "" });
    mend();
    const latest = async () => (await drydock.client.call("listGitHubRequests", {})).items[0];
    await expect.poll(latest).toMatchObject({ refusal: expect.stringContaining("another repository's name") });
  });

  test("while GitHub does not answer, only admins get in", async () => {
    const { id, person } = await project("outage", "patient");
    const mend = github.before(/repos\/acme\/outage/, { status: 503 }, { times: Number.POSITIVE_INFINITY });
    expect((await person.get(`/api/v1/tasks/${id}`)).body.code).toBe("github_unreachable");
    expect(await statusFor(admin, id)).toBe(200);
    mend();
    await expect.poll(() => statusFor(person, id)).toBe(200);
  });
});
