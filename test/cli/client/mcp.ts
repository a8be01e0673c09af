import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect, test } from "vitest";
import { sha256 } from "../../../core/secrets.ts";
import { gate } from "../../support/gate.ts";
import { shell } from "../../support/model.ts";
import { execute } from "../../support/services.ts";
import { drydock, github, model } from "./stage.ts";

async function connect(token: string) {
  const client = new Client({ name: "editor", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", drydock.url), { requestInit }));
  const call = async (name: string, input: object, isError = false): Promise<string> => {
    const { content, ...answer } = await client.callTool({ name, arguments: { ...input } });
    expect(answer.isError ?? false, `${name}: ${content[0].text}`).toBe(isError);
    return content[0].text;
  };
  return {
    client,
    text: call,
    json: async (name: string, input: object) => JSON.parse(await call(name, input)),
    refusal: (name: string, input: object) => call(name, input, true),
  };
}

async function tokenOf(login: string, role: string): Promise<string> {
  github.account(login);
  const { id } = await drydock.client.call("allowPerson", { body: { login, role } });
  const token = `drydock_${login}`;
  const row = `'${id}', '${sha256(token)}', '${id}', 'editor'`;
  await execute(drydock.env.DRYDOCK_DATABASE_URL, `INSERT INTO "ApiToken" (id, hash, "userId", name) VALUES (${row})`);
  return token;
}

describe.concurrent("MCP, with the official client", () => {
  github.createRepo("acme/editor", { ".drydock.yml": "test: 'true'\n" });

  test("a plan is handed over, approved, read in bounded pages, published and followed up", async () => {
    const { json, text } = await connect(drydock.token);
    const work = "seq 30000 > big.txt; echo hello > greeting; printf '\\0' > logo; cat big.txt";
    model.script("From the editor", ["The plan.", shell(work), "Made three files."]);
    const created = await json("create_task", {
      repo: "acme/editor",
      prompt: "From the editor",
      mode: "plan",
      holdForReview: true,
    });
    const id = created.id.slice(0, 8);
    expect(await json("wait_for_task", { id })).toMatchObject({ waitingFor: { code: "plan" } });
    await json("approve_task", { id });
    expect(await json("wait_for_task", { id })).toMatchObject({
      waitingFor: { code: "publish" },
      tests: { verdict: "passed" },
    });

    const first = await text("get_diff", { id });
    expect(first).toMatch(/\+1\n.*cut here.*from=1\.\]$/s);
    expect(first.length).toBeLessThan(32_200);
    expect(await text("get_diff", { id, from: 1 })).toMatch(/\+hello\nBinary file "logo" was added.\n$/);
    const transcript = await text("get_transcript", { id });
    expect(transcript).toMatch(/seq 30000.*\n30000\n.*Made three files.*\[The end/s);
    expect(transcript.length).toBeLessThan(5000);

    await json("publish_task", { id });
    expect((await json("wait_for_task", { id })).pullRequestUrl).toContain("/acme/editor/pull/");
    model.script("One more", [shell("echo more > more")]);
    await json("send_message", { id, prompt: "One more" });
    expect((await json("wait_for_task", { id })).diff.files).toBe(4);
    expect((await json("list_tasks", { search: "editor", status: ["waiting", "completed"] })).items).toMatchObject([
      { id: created.id },
    ]);
  });

  test("a wait ends when its time is up, and a task can be cancelled and retried", async () => {
    const { json, refusal } = await connect(drydock.token);
    const held = gate("The answer.");
    model.script("Slowly", [held.turn]);
    const { id } = await json("create_task", { repo: "acme/editor", prompt: "Slowly" });
    await held.reached();
    expect(await json("wait_for_task", { id, seconds: 1 })).toMatchObject({ status: "running" });
    await json("cancel_task", { id });
    expect(await json("wait_for_task", { id })).toMatchObject({ status: "cancelled" });
    held.open();
    await json("retry_task", { id });
    expect(await json("wait_for_task", { id })).toMatchObject({ status: "completed", summary: "The answer." });
    expect(await refusal("create_task", { repo: "acme/editor", prompt: " " })).toContain("The prompt is empty.");
  });

  test("every tool keeps to the API's access rules, as its annotations say", async () => {
    await expect(connect("wrong")).rejects.toThrow();
    const open = github.createRepo("acme/seen", { "a.txt": "a" });
    open.setRole("vera", "write");
    const [{ id }, viewer, stranger] = await Promise.all([
      drydock.run(open, "A private matter"),
      tokenOf("vera", "viewer").then(connect),
      tokenOf("sam", "member").then(connect),
    ]);
    const { tools } = await viewer.client.listTools();
    expect(tools).toHaveLength(11);
    for (const { name, inputSchema, annotations } of tools) {
      const fields = { id, repo: "acme/seen", prompt: "Do it" };
      const input = Object.fromEntries((inputSchema.required ?? []).map((field) => [field, fields[field]]));
      if (annotations.readOnlyHint) await viewer.text(name, input);
      else expect(await viewer.refusal(name, input)).toContain("A viewer can look");
      if (name === "list_tasks") expect((await stranger.json(name, input)).items).toEqual([]);
      else expect(await stranger.refusal(name, input)).toMatch(/no task|no access/i);
    }
  });
});
