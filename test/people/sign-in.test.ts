import { randomBytes } from "node:crypto";
import { afterAll, describe, expect, test } from "vitest";
import { startDrydock } from "../support/drydock.ts";
import { startTeam } from "./team.ts";
import { visitor } from "./visitor.ts";

const PUBLIC_URL = "https://drydock.example";
const FINISH = "/api/v1/session/github";
const { github, drydock, allow, withToken, auditOf, query } = await startTeam({
  DRYDOCK_PUBLIC_URL: PUBLIC_URL,
  DRYDOCK_ENCRYPTION_KEY: randomBytes(32).toString("hex"),
  DRYDOCK_WRITES_PER_MINUTE: "8",
});
const { DRYDOCK_DATA_DIR: _folder, DRYDOCK_PORT: _port, ...common } = drydock.env;
const second = await startDrydock({ env: common });
afterAll(() => second.close());

/** What a proxy that ends TLS sends on for a browser at `address`. */
const proxied = (address: string) => ({ host: "drydock.example", origin: PUBLIC_URL, "x-forwarded-for": address });
const browserAt = (address = "192.0.2.1") => visitor(drydock.url, proxied(address));

describe("signing in with GitHub", () => {
  test("is closed to whom the admin has not allowed", async () => {
    const browser = browserAt();
    const answer = await browser.signIn(github, "passer-by");
    expect(answer).toMatchObject({
      status: 403,
      body: { message: expect.stringContaining("passer-by may not sign in") },
    });
    expect((await browser.get("/api/v1/me")).status).toBe(401);
    expect(await auditOf("passer-by")).toMatchObject([{ action: "signInWithGitHub", refused: true }]);
  });

  test("follows the account through a new name, and not the name to a new account", async () => {
    const { id } = await allow("old-name", "viewer");
    github.rename("old-name", "new-name");
    expect((await browserAt().signIn(github, "old-name")).status).toBe(403);
    const browser = browserAt();
    await browser.signIn(github, "new-name");
    expect((await browser.get("/api/v1/me")).body).toEqual({ id, login: "new-name", role: "viewer" });
  });

  test("takes a code once, and only from the browser that asked for it", async () => {
    await allow("careful", "member");
    const [first, other] = [browserAt(), browserAt()];
    const answer = await first.authorize(github, "careful");
    expect((await other.post(FINISH, answer)).status).toBe(400);
    expect((await first.post(FINISH, answer)).status).toBe(200);

    const { state } = await other.authorize(github, "someone-else");
    const used = await other.post(FINISH, { code: answer.code, state });
    expect(used.body.message).toBe("GitHub did not confirm the sign-in: The code passed is incorrect or expired.");

    // The right state, but the code belongs to another browser's PKCE challenge.
    const { code } = await first.authorize(github, "careful");
    const own = await other.authorize(github, "someone-else");
    expect((await other.post(FINISH, { code, state: own.state })).status).toBe(422);
    expect((await other.get("/api/v1/me")).status).toBe(401);
  });

  test("can begin on one orchestrator and end on another, behind a proxy", async () => {
    await allow("roamer", "member");
    const browser = browserAt("198.51.100.9, 203.0.113.7");
    const { headers } = await browser.post(second.url + FINISH, await browser.authorize(github, "roamer"));
    expect(headers["set-cookie"]).toContainEqual(
      expect.stringMatching(/^drydock_session.*HttpOnly; Secure; SameSite=Strict/),
    );
    expect(headers).toMatchObject({ "strict-transport-security": expect.any(String), "cache-control": "no-store" });
    expect((await browser.get("/api/v1/me")).body.login).toBe("roamer");
    // Only the last entry is the proxy's word. The rest is whatever the client sent.
    expect(await auditOf("roamer")).toMatchObject([{ address: "203.0.113.7", refused: false }]);

    const copy = visitor(second.url, browser.headers());
    expect((await copy.get("/api/v1/me")).status).toBe(200);
    await browser.send("DELETE", "/api/v1/session");
    expect((await copy.get("/api/v1/me")).status).toBe(401);
  });

  test("makes a cookie from before worthless", async () => {
    await Promise.all([allow("earlier", "viewer"), allow("later", "admin")]);
    const browser = browserAt();
    await browser.signIn(github, "earlier");
    const copy = visitor(drydock.url, browser.headers());
    await browser.signIn(github, "later");
    expect((await browser.get("/api/v1/me")).body.login).toBe("later");
    expect((await copy.get("/api/v1/me")).status).toBe(401);
  });
});

test.for([
  ["nobody-at-all", "GitHub has no account nobody-at-all."],
  ["acme", "acme is not a person's account."],
  ["../user", "That is not a login on GitHub."],
])("%s cannot be allowed", async ([login, cause]) => {
  github.createRepo("acme/thing", { a: "" });
  await expect(drydock.client.call("allowPerson", { body: { login, role: "admin" } })).rejects.toThrow(cause);
});

async function tokenOf(login: string, role?: "viewer") {
  const browser = visitor(drydock.url, proxied("192.0.2.2"));
  const { id } = await allow(login, role ?? "member");
  await browser.signIn(github, login);
  const { body } = await browser.post("/api/v1/tokens", { name: "laptop", days: 1 });
  return { browser, id, tokenId: body.id, token: body.token, script: withToken(body.token) };
}

describe("a personal token", () => {
  test("is stored as a hash, has its owner's present role, and ends when they revoke it", async () => {
    const { browser, id, token, tokenId, script } = await tokenOf("scripter", "viewer");
    expect((await script.get("/api/v1/me")).body).toMatchObject({ login: "scripter", role: "viewer" });
    await drydock.client.call("setRole", { params: { id }, body: { role: "member" } });
    expect((await script.get("/api/v1/me")).body.role).toBe("member");

    const listed = await browser.get("/api/v1/tokens");
    expect(listed.body.items).toMatchObject([{ name: "laptop", usedAt: expect.any(String) }]);
    const stored = [await query(`SELECT * FROM "ApiToken"`), await query(`SELECT * FROM "AuditEntry"`), listed.body];
    expect(JSON.stringify(stored)).not.toContain(token.slice(-20));

    const { browser: neighbour } = await tokenOf("neighbour");
    expect((await neighbour.get("/api/v1/tokens")).body.items).toMatchObject([{ owner: "neighbour" }]);
    expect((await neighbour.send("DELETE", `/api/v1/tokens/${tokenId}`)).status).toBe(404);
    expect((await browser.send("DELETE", `/api/v1/tokens/${tokenId}`)).status).toBe(200);
    expect((await script.get(`${second.url}/api/v1/me`)).status).toBe(401);
  });

  test("makes nothing that would outlive it, and expires", async () => {
    const { script, tokenId } = await tokenOf("brief");
    expect((await script.post("/api/v1/tokens", { name: "heir" })).status).toBe(403);
    expect((await script.post("/api/v1/session")).status).toBe(403);
    await query(`UPDATE "ApiToken" SET "expiresAt" = "expiresAt" - interval '25 hours' WHERE id = '${tokenId}'`);
    expect((await script.get("/api/v1/me")).status).toBe(401);
  });

  test("goes with its owner, as do their sessions, and neither comes back with them", async () => {
    const { browser, id, script } = await tokenOf("leaver");
    const copy = visitor(drydock.url, browser.headers());
    await drydock.client.call("removePerson", { params: { id } });
    expect((await browser.signIn(github, "leaver")).status).toBe(403);
    await allow("leaver", "member");
    for (const old of [copy, script]) expect((await old.get("/api/v1/me")).status).toBe(401);
    await expect(drydock.client.call("removePerson", { params: { id: "admin" } })).rejects.toThrow("no person");
  });
});

describe("rate limits, which orchestrators share", () => {
  const servers = [drydock.url, second.url];

  test("stop an address that sends many wrong tokens, but not one that repeats a stale one", async () => {
    const statusOf = async (token: string, address: string, turn = 0) =>
      (await withToken(token, proxied(address)).get(`${servers[turn % 2]}/api/v1/me`)).status;
    const [wrong, stale] = [[], []];
    for (let turn = 0; turn < 22; turn++) {
      wrong.push(await statusOf(`wrong-${turn}`, `2001:db8::${turn + 1}`, turn));
      stale.push(await statusOf("stale", "192.0.2.50", turn));
    }
    expect(wrong).toEqual([...Array(20).fill(401), 429, 429]);
    expect(stale).toEqual(Array(22).fill(401));
    expect(await statusOf(drydock.token, "2001:db8::99")).toBe(429);
    expect(await statusOf(drydock.token, "192.0.2.50")).toBe(200);
  });

  test("bound a person's changes, and leave their reading alone", async () => {
    const { browser } = await tokenOf("busy");
    const answers = [];
    for (let turn = 0; turn < 8; turn++)
      answers.push(await browser.post(`${servers[turn % 2]}/api/v1/tokens`, { name: "more" }));
    expect(answers.map(({ status }) => status)).toEqual([...Array(7).fill(201), 429]);
    expect(Number(answers.at(-1).headers["retry-after"])).toBeGreaterThan(0);
    expect((await browser.get("/api/v1/me")).status).toBe(200);
  });
});

test("a proxy's word for the host does not stand in for Host", async () => {
  const rebound = withToken(drydock.token, { host: "rebound.example", "x-forwarded-host": "localhost" });
  expect((await rebound.get("/api/v1/me")).status).toBe(403);
});
