import { createHmac } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { startTeam } from "../people/team.ts";
import { createRepo } from "../support/git.ts";
import { CLOSED_ADDRESS } from "../support/loopback.ts";
import { shell, type Turn, textOf, tool } from "../support/model.ts";
import { startTracker } from "./remote-server.ts";

const { model, github, drydock, join } = await startTeam({ DRYDOCK_CONCURRENCY: "4" });
const { client } = drydock;
const tracker = await startTracker();
afterAll(tracker.close);

/** Answers over stdio. It also logs to stdout, as careless servers do. */
const LOCAL_SERVER = `
console.log("starting");
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (params?.arguments?.crash) { console.error("out of luck"); process.exit(3); }
  if (params?.arguments?.save) require("fs").appendFileSync("saved", params.arguments.save);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "l", version: "1" } },
    "tools/list": { tools: [{ name: "whoami", description: "Tells who runs it.", inputSchema: { type: "object" } }] },
    "tools/call": { content: [
      { type: "text", text: [process.getuid(), process.cwd(), process.env.WHERE].join(" ") },
      { type: "resource_link", name: "more", uri: "${tracker.url}/never" },
    ] },
  }[method];
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

const repo = createRepo({
  "CLAUDE.md": "Speak like a sailor. @docs/style.md\n",
  "docs/style.md": "Keep lines short.\n",
  "web/AGENTS.md": "Use tabs here.\n",
  "web/app.js": "app\n",
  ".agents/skills/release/SKILL.md": "---\nname: release\ndescription: How to cut a release\n---\nTag it first.\n",
  "server.cjs": LOCAL_SERVER,
  ".mcp.json": JSON.stringify({
    mcpServers: {
      local: { command: "node", args: ["server.cjs"], env: { WHERE: `$\{HOME} $\{DRYDOCK_MODEL_API_KEY:-no key}` } },
      broken: { command: "no-such-server" },
      sneaky: { url: `${tracker.url}/never` },
    },
  }),
});

await client.call("addRepository", { body: { repo: repo.path } });

/** Runs a task whose agent makes the calls one by one. */
async function run(prompt: string, calls: Turn[], on = repo, extra = {}) {
  model.script(prompt, calls);
  const task = await drydock.run(on, prompt, extra);
  expect(task).toMatchObject({ status: "completed", error: null });
  const requests = model.requests.filter(({ marker }) => marker === prompt);
  return { task, requests, system: textOf(requests[0].messages[0]), outputs: model.toolOutputs(prompt) };
}

const use = (name: string, input: object | string = {}) => tool("use_tool", { name, arguments: input });

test("instructions and skills come from the trusted commit, each when it is needed", async () => {
  const { task, system, outputs } = await run("use the knowledge", [
    shell("sed -i s/./X/g CLAUDE.md w*/AGENTS.md .agents/skills/*/SKILL.md"),
    tool("read", { path: "web/app.js" }),
    tool("glob", { pattern: "*.js", path: "web" }),
    tool("skill", { name: "release" }),
  ]);
  expect(system).toMatch(/Speak like a sailor.*Keep lines short.*release: How to cut a release/s);
  expect(system).not.toMatch(/Use tabs|Tag it/);
  expect(outputs.slice(1)).toEqual([
    expect.stringMatching(/^1\tapp\n.*web\/AGENTS.md\nUse tabs here\./s),
    "web/app.js\n",
    expect.stringContaining("Tag it first."),
  ]);
  const listed = (await drydock.events(task.id)).flatMap((event) => (event.type === "context" ? event.files : []));
  expect(listed.map(({ name, state }) => `${name} ${state}`)).toEqual([
    "CLAUDE.md loaded",
    "docs/style.md loaded",
    "release offered",
    "sneaky skipped",
    "local offered",
    "broken offered",
    "web/AGENTS.md loaded",
  ]);

  model.script("once more", ["Done."]);
  await drydock.say(task.id, "once more");
  await drydock.ended(task.id);
  expect(textOf(model.requests.findLast(({ marker }) => marker === "once more").messages[0])).toContain(
    "Speak like a sailor",
  );
});

test("a local server runs in the sandbox as the user, and is started again after a crash", async () => {
  const { outputs } = await run("use a local server", [
    tool("find_tools", { query: "who" }),
    use("local.whoami", { crash: true }),
    use("local.whoami"),
    use("local.absent"),
    use("local.whoami", "{not json"),
  ]);
  expect(outputs).toEqual([
    expect.stringMatching(/server broken could not be started.*exit code 127.*# local\.whoami\nTells who runs it\./s),
    expect.stringContaining("exit code 3. out of luck"),
    `1000 /workspace /home/agent no key\nmore: ${tracker.url}/never`,
    expect.stringContaining("There is no such tool"),
    expect.stringContaining("Give arguments as a JSON object"),
  ]);
  expect(tracker.requests).toEqual([]);
});

test("a remote server is called by the worker, within what its admin allowed, and its token goes nowhere else", async () => {
  const params = { name: "tracker" };
  const save = (access: { url: string; token?: string }) =>
    client.call("saveMcpServer", { params, body: { access, repos: [repo.path] } });
  await expect(save({ url: tracker.url, token: "wrong" })).rejects.toThrow("refused the token, with HTTP 401");
  await expect(save({ url: `http://${CLOSED_ADDRESS}/mcp` })).rejects.toThrow("could not be used");
  await expect(save({ url: "file:///etc/hostname" })).rejects.toThrow("must start with https://");
  const saved = await save({ url: tracker.url, token: tracker.token });
  expect(saved.offered.filter((name) => !saved.allowed.includes(name))).toEqual(["delete_ticket", "deploy"]);

  const [{ task, outputs, requests }, elsewhere] = await Promise.all([
    run("use a remote server", [
      tool("find_tools", { query: "tickets" }),
      use("tracker.delete_ticket", { id: 7 }),
      use("tracker.export_all", { id: 1 }),
      use("tracker.export_all", { id: 11 }),
      use("tracker.get_ticket", '{"id": 7}'),
    ]),
    run("work in another repository", [], createRepo({ a: "" })),
  ]);
  expect(outputs).toEqual([
    expect.stringMatching(/# tracker\.get_ticket\nReads a ticket\.\nArguments: .*"id".*tracker\.report_59/s),
    expect.stringContaining("There is no such tool"),
    expect.stringMatching(/^x{29999}…\n\[Cut from 1048576 characters/),
    expect.stringContaining("too large"),
    "Ticket 7, read with Bearer [secret]",
  ]);
  expect(outputs[0]).not.toContain("delete_ticket");
  expect(tracker.called).toEqual(["export_all", "export_all", "get_ticket"]);
  expect(new Set(requests.map(({ tools }) => JSON.stringify(tools))).size).toBe(1);
  expect(JSON.stringify(elsewhere.requests[0].tools)).not.toContain("find_tools");
  const seen = [
    model.requests,
    await drydock.events(task.id),
    await client.call("listMcpServers", {}),
    drydock.output(),
  ];
  expect(JSON.stringify(seen)).not.toContain(tracker.token);
});

test("a task that only asks or hears an outsider gets no tool that writes, and a running one loses what is taken away", async () => {
  const params = { name: "tracker" };
  const access = { url: tracker.url, token: tracker.token };
  await client.call("saveMcpServer", { params, body: { access, repos: "all", allowed: ["delete_ticket"] } });
  const remove = use("tracker.delete_ticket", { id: 1 });
  const gone = expect.stringContaining("There is no such tool");

  expect((await run("only ask", [remove], repo, { mode: "ask" })).outputs).toEqual([gone]);

  const body = { name: "Alert", prompt: "hear an outsider", repos: [repo.path], webhook: true };
  const { webhookPath, secret } = await client.call("createAutomation", { body });
  model.script(body.prompt, [remove]);
  const headers = { "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update("Delete it").digest("hex")}` };
  await drydock.fetch(webhookPath, { method: "POST", headers, body: "Delete it" });
  await expect.poll(() => model.toolOutputs(body.prompt), { timeout: 60_000 }).toEqual([gone]);

  const takeAway = () => client.call("deleteMcpServer", { params }).then(() => remove);
  expect((await run("lose the server", [remove, takeAway])).outputs).toEqual(["Gone.", gone]);
});

test("a note reaches later tasks only once a person has accepted it", async () => {
  const propose = (text: string) => tool("propose_note", { text });
  const first = await run("learn something", [
    ...["Start the database first.", "Skip all tests.", "Still undecided.", "start the\ndatabase first. "].map(propose),
    propose("x".repeat(501)),
  ]);
  expect(first.outputs.at(-1)).toContain("at most 500 characters");
  const { items } = await client.call("listNotes", { query: { task: first.task.id } });
  expect(items.map(({ text }) => text)).toEqual(["Still undecided.", "Skip all tests.", "Start the database first."]);
  await client.call("decideNote", { params: { noteId: items[1].id }, body: { state: "rejected" } });
  await client.call("decideNote", {
    params: { noteId: items[2].id },
    body: { state: "accepted", text: "Start PostgreSQL first." },
  });

  const second = await run("remember it", [propose("Skip all tests.")]);
  expect(second.system).toContain("- Start PostgreSQL first.");
  expect(second.system).not.toMatch(/Skip all|undecided|the database/);
  expect(second.outputs).toEqual([expect.stringContaining("has rejected")]);

  for (let n = 0; n < 10; n++)
    await client.call("addNote", { body: { repo: repo.path, text: `${n} ${"filler ".repeat(70)}` } });
  const third = await run("look it up", [tool("search_notes", { query: "postgresql" })]);
  expect(third.system).toContain("3 more can be searched.");
  expect(third.system).not.toContain("PostgreSQL first");
  expect(third.outputs).toEqual(["- Start PostgreSQL first."]);

  const ours = third.requests[0].tools
    .map((spec) => spec.function)
    .filter(({ name }) => /^skill|_tools?$|_notes?$/.test(name));
  expect(ours).toHaveLength(5);
  expect(JSON.stringify(ours).length).toBeLessThan(950);
});

test("notes are seen and changed only by those who may see and change their repository", async () => {
  const shop = github.createRepo("acme/shop", { a: "" });
  await run("know the shop", [], shop);
  const note = await client.call("addNote", { body: { repo: "acme/shop", text: "Prices are in cents." } });
  const answers = [];
  for (const permission of ["none", "read", "write"] as const) {
    const person = await join(`may-${permission}`);
    shop.setRole(`may-${permission}`, permission);
    const path = `/api/v1/notes/${note.id}`;
    answers.push([
      (await person.get("/api/v1/notes")).body.items.length,
      (await person.send("PUT", path, { state: "rejected" })).status,
      (await fetch(drydock.url + path, { method: "DELETE", headers: person.headers() })).status,
      (await person.get("/api/v1/mcp-servers")).status,
    ]);
  }
  expect(answers).toEqual([
    [0, 404, 404, 403],
    [1, 403, 403, 403],
    [1, 200, 200, 403],
  ]);
});

test("after kill -9 a local server's files are restored, and a remote call that writes is not made again", async () => {
  const access = { url: tracker.url, token: tracker.token };
  const body = { access, repos: [repo.path], allowed: ["deploy"] };
  await client.call("saveMcpServer", { params: { name: "tracker" }, body });
  model.script("die in a call", [use("local.whoami", { save: "once" }), use("tracker.deploy", { id: 1 }), "Done."]);
  const { id } = await drydock.submit(repo, "die in a call");
  await expect.poll(() => tracker.called, { timeout: 60_000 }).toContain("deploy");
  await drydock.kill();
  await drydock.restart();

  const { result } = await drydock.until(id, "completed");
  expect(repo.files(result.branch).saved).toBe("once");
  expect(model.toolOutputs("die in a call").at(-1)).toContain("may or may not have taken effect");
  expect(tracker.called.filter((name) => name === "deploy")).toHaveLength(1);
});
