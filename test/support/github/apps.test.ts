import { sign } from "node:crypto";
import { text } from "node:stream/consumers";
import { Octokit } from "@octokit/rest";
import { verify } from "@octokit/webhooks-methods";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../loopback.ts";
import { startGitHub } from "./index.ts";

const PUBLIC_URL = "https://drydock.example.com";
const WIDGETS = { owner: "acme", repo: "widgets" };
const log = { ...console, info() {}, debug() {}, error() {} };

const MANIFEST = {
  name: "Test Agent",
  url: PUBLIC_URL,
  redirect_url: `${PUBLIC_URL}/created`,
  hook_attributes: { url: `${PUBLIC_URL}/hook` },
  default_permissions: { issues: "write" },
  default_events: ["issue_comment"],
};

function jwt(iss: number, pem: string, seconds: number): string {
  const now = Math.floor(Date.now() / 1000);
  const parts = [{ alg: "RS256" }, { iss, iat: now - 60, exp: now + seconds }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${sign("sha256", Buffer.from(signed), pem).toString("base64url")}`;
}

async function setUp() {
  const github = await startGitHub();
  onTestFinished(github.close);
  const client = (auth?: string) => new Octokit({ baseUrl: github.apiUrl, auth, log });
  function postManifest(changes = {}) {
    const body = new URLSearchParams({ manifest: JSON.stringify({ ...MANIFEST, ...changes }) });
    return fetch(`${github.url}/settings/apps/new`, { method: "POST", body, redirect: "manual" });
  }

  const code = String(new URL(String((await postManifest()).headers.get("location"))).searchParams.get("code"));
  const { data: app } = await client().apps.createFromManifest({ code });
  const repo = github.createRepo("acme/widgets", {});
  const { id: installation_id } = await repo.installApp();
  const asApp = (seconds = 540) => client(jwt(app.id, app.pem, seconds));
  const asInstallation = async (narrowing = {}) =>
    client((await asApp().apps.createInstallationAccessToken({ installation_id, ...narrowing })).data.token);
  return { github, repo, app, postManifest, asApp, asInstallation };
}

test("a manifest may not name a loopback hook, or events beyond its permissions", async () => {
  const { github, postManifest } = await setUp();
  const refusalOf = async (changes: object) => (await postManifest({ name: "Other", ...changes })).text();

  expect(await refusalOf({ hook_attributes: { url: github.url } })).toContain("isn't reachable");
  expect(await refusalOf({ default_events: ["push"] })).toContain("not supported by permissions: push");
});

test("an installation token does only what it was narrowed to, for an hour", async () => {
  const { github, asApp, asInstallation } = await setUp();
  await github.createRepo("acme/gadgets", {}).installApp();
  await expect(asApp(700).apps.getAuthenticated()).rejects.toThrow("too far in the future");
  await expect(asInstallation({ permissions: { contents: "read" } })).rejects.toThrow("not granted");

  const octokit = await asInstallation({ repositories: ["widgets"], permissions: { issues: "read" } });
  await octokit.issues.listForRepo(WIDGETS);
  await expect(octokit.repos.get({ ...WIDGETS, repo: "gadgets" })).rejects.toMatchObject({ status: 404 });
  await expect(octokit.issues.create({ ...WIDGETS, title: "A bug" })).rejects.toThrow("not accessible by integration");
  github.advanceClock(61 * 60_000);
  await expect(octokit.issues.listForRepo(WIDGETS)).rejects.toThrow("Bad credentials");
});

test("webhooks are signed, cover the app's own writes, and can be asked for again", async () => {
  const { github, repo, app, asApp, asInstallation } = await setUp();
  const issue = await repo.as("reader").openIssue();
  await repo.as("maintainer").comment(issue, "Missed");

  const received: unknown[] = [];
  const receiver = await serve(async (request, response) => {
    const body = await text(request);
    const isSigned = await verify(String(app.webhook_secret), body, String(request.headers["x-hub-signature-256"]));
    if (isSigned) received.push(JSON.parse(body));
    response.end();
  });
  onTestFinished(receiver.close);
  github.tunnel(PUBLIC_URL, receiver.url);

  const listed = await asApp().request("GET /app/hook/deliveries", { request: { parseSuccessResponseBody: false } });
  const [, id] = /"id":(\d+)/.exec(await text(listed.data as unknown as ReadableStream)) ?? [];
  const redeliver = (id: unknown) => asApp().request(`POST /app/hook/deliveries/${id}/attempts`);
  await expect(redeliver(Number(id))).rejects.toMatchObject({ status: 404 });
  await redeliver(id);
  await (await asInstallation()).issues.createComment({ ...WIDGETS, issue_number: issue.number, body: "On it" });
  await github.delivered();

  expect(received).toMatchObject([
    {
      comment: { body: "Missed" },
      sender: { login: "maintainer" },
      issue: { user: { login: "reader" }, locked: false },
    },
    { comment: { body: "On it" }, sender: { login: "test-agent[bot]", type: "Bot" } },
  ]);
});
