import pg from "pg";
import { afterAll, expect } from "vitest";
import type { Role } from "../../protocol/people.ts";
import { SIGN_IN_RETURN_PATH } from "../../protocol/sign-in.ts";
import { startDrydock } from "../support/drydock.ts";
import { startGitHub } from "../support/github/index.ts";
import { freePort } from "../support/loopback.ts";
import { startModel } from "../support/model.ts";
import type { Environment } from "../support/process.ts";
import { visitor } from "./visitor.ts";

const WEBHOOK_SECRET = "known to GitHub and Drydock";

/** A Drydock that people sign in to with an OAuth app. It believes GitHub's answers for only a moment. */
export async function startTeam(env: Environment = {}) {
  const [model, github, port] = await Promise.all([startModel(), startGitHub(), freePort()]);
  const origins = [`http://127.0.0.1:${port}`, env.DRYDOCK_PUBLIC_URL].filter(Boolean);
  const app = github.createOAuthApp(...origins.map((origin) => origin + SIGN_IN_RETURN_PATH));
  const drydock = await startDrydock({
    model,
    github,
    env: {
      DRYDOCK_PORT: String(port),
      DRYDOCK_GITHUB_CLIENT_ID: app.id,
      DRYDOCK_GITHUB_CLIENT_SECRET: app.secret,
      DRYDOCK_GITHUB_WEBHOOK_SECRET: WEBHOOK_SECRET,
      DRYDOCK_GITHUB_WRITE_SECONDS: "0.01",
      DRYDOCK_ACCESS_SECONDS: "0.2",
      ...env,
    },
  });
  github.setWebhook({ url: `${drydock.url}/webhooks/github`, secret: WEBHOOK_SECRET });
  afterAll(async () => {
    await drydock.close();
    await Promise.all([model.close(), github.close()]);
  });

  function allow(login: string, role: Role) {
    github.account(login);
    return drydock.client.call("allowPerson", { body: { login, role } });
  }

  /** Lets someone in, and signs them in. */
  async function join(login: string, role: Role = "member") {
    const { id } = await allow(login, role);
    const browser = visitor(drydock.url);
    expect(await browser.signIn(github, login)).toMatchObject({ status: 200 });
    return { ...browser, id };
  }

  const withToken = (token: string, headers = {}) =>
    visitor(drydock.url, { authorization: `Bearer ${token}`, ...headers });
  const auditOf = async (login: string) => (await drydock.client.call("readAudit", { query: { login } })).items;

  async function query(sql: string) {
    const client = new pg.Client(drydock.env.DRYDOCK_DATABASE_URL);
    await client.connect();
    return (await client.query(sql).finally(() => client.end())).rows;
  }

  return { query, model, github, drydock, allow, join, withToken, auditOf };
}
