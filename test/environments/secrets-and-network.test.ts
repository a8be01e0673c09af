import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import pg from "pg";
import { afterAll, describe, expect, test } from "vitest";
import { createRepo } from "../support/git.ts";
import { serve } from "../support/loopback.ts";
import { startHarness } from "./harness.ts";

const TOKEN = `Tk_${randomBytes(16).toString("hex")}`;

const manifest = { name: "@acme/greeting", version: "1.0.0" };
const source = createRepo({ "package.json": JSON.stringify(manifest), "index.js": "exports.text = 'hello'" });
const tarball = execFileSync("git", ["archive", "--format=tgz", "--prefix=package/", "HEAD"], { cwd: source.path });

/** A private npm registry, which also has one open page. */
const registry = await serve(async ({ url, headers }, response) => {
  if (url === "/open") return void response.end("open");
  if (headers.authorization !== `Bearer ${TOKEN}`) return void response.writeHead(401).end();
  if (url.endsWith(".tgz")) return void response.end(tarball);
  const version = { ...manifest, dist: { tarball: `${registry.url}/greeting.tgz` } };
  response.end(JSON.stringify({ name: manifest.name, versions: { "1.0.0": version } }));
});
afterAll(registry.close);

const { drydock, run, call } = await startHarness({
  DRYDOCK_EGRESS_ALLOW: `127.0.0.1:${registry.port}`,
  DRYDOCK_NETWORK_PERMIT: "localhost *.invalid",
});

const setSecret = (repo, name, value) => call("setSecret", repo, { params: { name }, body: { value } });

async function withSecret(setup) {
  const repo = createRepo({ ".drydock.yml": `setup: |\n  ${setup}` });
  await setSecret(repo, "oddly_named", TOKEN);
  return run(repo);
}

describe.concurrent("secrets", () => {
  test("a committed .npmrc reaches a private registry, and its token stays in set-up", async () => {
    const repo = createRepo({
      ".gitignore": "node_modules",
      ".npmrc": `@acme:registry=${registry.url}/\n//127.0.0.1:${registry.port}/:_authToken=\${NPM_TOKEN}\n`,
      "package.json": JSON.stringify({
        dependencies: { [manifest.name]: "1" },
        scripts: { test: "node -p \"require('@acme/greeting').text\"" },
      }),
    });
    expect((await run(repo)).error).toContain("E401");

    await setSecret(repo, "NPM_TOKEN", TOKEN);
    // The pattern is spelt so that it does not find itself.
    const search = `grep -rls '[T]${TOKEN.slice(1)}' ~ /tmp /workspace /var/lib/drydock /proc/*/environ`;
    const task = await run(repo, `${search}; npm test --silent | tee new`);
    expect(task).toMatchObject({ output: "hello\n", verdict: "passed" });

    await setSecret(repo, "NPM_TOKEN", "no longer valid");
    expect(await run(repo)).toMatchObject({ status: "failed", notices: expect.stringContaining("secrets changed") });
    const images = await Promise.all((await drydock.images()).map(({ Id }) => drydock.docker.getImage(Id).inspect()));
    expect(JSON.stringify([task, images, drydock.output()])).not.toContain(TOKEN);
  });

  test("logs and errors are masked, also where a secret comes in pieces or in base64", async () => {
    const inPieces = 'printf %s "$oddly_named" | head -c 5; sleep 0.2; echo "$oddly_named" | tail -c +6';
    const task = await withSecret(`${inPieces}; printf %s "$oddly_named" | base64; exit 3`);
    expect(task.setupLog).toMatch(/\n\[secret\]\n\[secret\].?=*\n$/);
    expect(task.error).toMatch(/exit code 3.*\[secret\]/s);
    expect(JSON.stringify(task)).not.toContain(TOKEN.slice(5));
  });

  test.each([
    ['echo "_authToken=$oddly_named" > ~/.npmrc', "/home/agent/.npmrc"],
    ['printf "me:$oddly_named" | base64 > /tmp/auth', "/tmp/auth"],
    ['export HEADER="Bearer $oddly_named"', "the variable HEADER"],
  ])("set-up fails where it leaves one: %s", async (setup, place) => {
    expect((await withSecret(setup)).error).toContain(`Set-up left a secret in ${place},`);
  });

  test("the API lists names alone, and the database holds no value", async () => {
    const repo = createRepo({ a: "" });
    const saved = await setSecret(repo, "KEY", TOKEN);
    expect(saved).toEqual({ settings: "", secrets: [{ name: "KEY", updatedAt: expect.any(String) }] });
    const client = new pg.Client(drydock.env.DRYDOCK_DATABASE_URL);
    await client.connect();
    const { rows } = await client.query(`SELECT * FROM "Secret" WHERE name = 'KEY'`).finally(() => client.end());
    expect(rows).toHaveLength(1);
    expect(JSON.stringify(rows) + atob(rows[0].sealed)).not.toContain(TOKEN);

    await expect(setSecret(repo, "KEY", "short")).rejects.toThrow("needs 8 characters");
    await expect(setSecret(repo, "NO NAME", TOKEN)).rejects.toThrow("no variable's name");
    expect((await call("deleteSecret", repo, { params: { name: "KEY" } })).secrets).toEqual([]);
    await expect(call("deleteSecret", repo, { params: { name: "KEY" } })).rejects.toMatchObject({ status: 404 });
  });
});

describe.concurrent("the network", () => {
  const fetchPage = `curl -s http://localhost:${registry.port}/open --noproxy ''`;

  test("a refused host shows in the task, and can be allowed", async () => {
    const repo = createRepo({ ".drydock.yml": "network:\n  allow: [a.invalid, unpermitted.test]" });
    const refused = await run(repo, `curl -s http://unpermitted.test > /dev/null; ${fetchPage}`);
    expect(refused.events.filter(({ type }) => type === "refused_host")).toMatchObject([
      { host: "unpermitted.test", allowable: false },
      { host: "localhost", allowable: true },
    ]);

    await expect(call("allowHost", repo, { body: { host: "unpermitted.test" } })).rejects.toMatchObject({
      status: 403,
    });
    await Promise.all(["localhost", "b.invalid"].map((host) => call("allowHost", repo, { body: { host } })));
    expect((await call("getEnvironment", repo)).settings.match(/localhost|b\.invalid/g)).toHaveLength(2);
    expect(await run(repo, fetchPage)).toMatchObject({ output: "open", notices: expect.stringContaining("Reusing") });
  });

  test("only set-up has it, and tests that want it are a fault of the environment", async () => {
    const get = `curl -sf ${registry.url}/open`;
    const repo = createRepo({
      ".drydock.yml": `setup: ${get}\nrefresh: (! ${get})\ntest: npx --yes @acme/not-installed`,
    });
    const task = await run(repo, `${get} || touch new`);
    expect(task.setupLog).toContain("\nopen");
    expect(task.verdict).toBe("untested");
    expect(task.result.proof.warnings.join()).toContain("ENOTCACHED");
  });

  test("saved settings are checked, with the line", async () => {
    const saving = call("saveSettings", createRepo({ a: "" }), { body: { settings: "test: make\nstup: make" } });
    await expect(saving).rejects.toThrow("The saved settings, line 2: stup is not a setting");
  });
});
