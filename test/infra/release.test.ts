// RELEASE_NODE names the folder of another Node's programs, to install and run with.
import { once } from "node:events";
import { chmodSync, chownSync, cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { expect, inject, onTestFinished, test } from "vitest";
import { packagePath } from "../../core/package.ts";
import { isRoot } from "../../infra/processes.ts";
import { temporaryFolder } from "../support/folders.ts";
import { GIT_ENV } from "../support/git.ts";
import { startGitHub } from "../support/github/index.ts";
import { shell, startModel } from "../support/model.ts";
import { dockerObjects } from "../support/services.ts";

const PATH = [process.env.RELEASE_NODE ?? dirname(process.execPath), process.env.PATH].join(delimiter);
const NOBODY = 65_534;

function npm(cwd: string, ...args: string[]) {
  return execa("npm", [...args, "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"], {
    cwd,
    env: { PATH, NODE_ENV: undefined },
  });
}

async function tarball(): Promise<string> {
  const folder = temporaryFolder("pack");
  await npm(packagePath(), "pack", "--pack-destination", folder);
  return join(folder, readdirSync(folder)[0]);
}

/** Of the files as they are now, committed or not. */
async function gitUrl(): Promise<string> {
  const folder = temporaryFolder("source");
  const { stdout } = await execa({ cwd: packagePath() })`git ls-files -z --cached --others --exclude-standard`;
  for (const file of stdout.split("\0").filter((file) => file && existsSync(packagePath(file))))
    cpSync(packagePath(file), join(folder, file));
  await execa({ cwd: folder, env: GIT_ENV, shell: true })`git init -q && git add -A && git commit -qm Release`;
  return `git+file://${folder}`;
}

/** The tests' engine, behind a socket in `home` that its owner may use. */
async function dockerSocketIn(home: string): Promise<string> {
  const { protocol, pathname, hostname, port } = new URL(inject("dockerHost"));
  const address = protocol === "unix:" ? { path: pathname } : { host: hostname, port: Number(port) };
  const relay = createServer({ allowHalfOpen: true }, (client) => {
    const engine = connect({ ...address, allowHalfOpen: true });
    client.on("error", () => engine.destroy()).pipe(engine);
    engine.on("error", () => client.destroy()).pipe(client);
  });
  const socket = join(home, "docker.sock");
  await once(relay.listen(socket), "listening");
  onTestFinished(() => void relay.close());
  if (isRoot) for (const path of [home, socket]) chownSync(path, NOBODY, NOBODY);
  return `unix://${socket}`;
}

/** With no other package beside it, all its code loads, also what the main job does not need. */
async function expectWhole(modules: string): Promise<void> {
  expect(readdirSync(modules).filter((name) => !name.startsWith("."))).toEqual(["drydock"]);
  const cwd = join(modules, "drydock/dist/cli");
  const chunks = readdirSync(cwd).filter((name) => name.endsWith(".js") && name !== "main.js");
  const input = chunks.map((name) => `await import("./${name}");`).join("");
  await execa("node", ["--input-type=module"], { cwd, input, env: { PATH, NODE_PATH: undefined } });
  expect(readFileSync(join(cwd, "LICENCES.txt"), "utf8")).toMatch(/^# fastify \S+ \(MIT\)\n\nMIT License/m);
  expect(readFileSync(join(cwd, "../web/LICENCES.txt"), "utf8")).toMatch(/^# react /m);
}

test.for([
  ["npm pack", tarball],
  ["a git URL", gitUrl],
])("installed from %s, it runs the main job for a user who is not root", { timeout: 600_000 }, async ([, source]) => {
  const [project, home] = [temporaryFolder("project"), temporaryFolder("home")];
  chmodSync(project, 0o755);
  await npm(project, "install", "--prefix", project, await source());
  await expectWhole(join(project, "node_modules"));

  const [model, github] = await Promise.all([startModel(), startGitHub()]);
  const user = { cwd: home, extendEnv: false, ...(isRoot && { uid: NOBODY, gid: NOBODY }) };
  const drydock = join(project, "node_modules/.bin/drydock");
  const server = execa(drydock, ["up"], {
    ...user,
    env: {
      PATH,
      HOME: home,
      DOCKER_HOST: await dockerSocketIn(home),
      DRYDOCK_PORT: "0",
      DRYDOCK_POOL_SIZE: "0",
      DRYDOCK_BASE_IMAGE: inject("baseImage"),
      DRYDOCK_MODEL: "compatible/scripted",
      DRYDOCK_MODEL_BASE_URL: model.url,
      DRYDOCK_MODEL_API_KEY: model.apiKey,
      DRYDOCK_GITHUB_API_URL: github.apiUrl,
      DRYDOCK_GITHUB_TOKEN: github.token,
    },
  });
  onTestFinished(async () => {
    server.kill("SIGINT");
    await server.finally(dockerObjects(inject("dockerHost"), join(home, ".local/share/drydock")).removeAll);
    await Promise.all([model.close(), github.close()]);
  });
  const [link] = /http:\S+/.exec(await Promise.race([once(server.stdout, "data"), server]).then(String));

  const repo = github.createRepo("acme/shop", { ".drydock.yml": "test: test -f feature\n" });
  model.script("Add the feature", [shell("echo works > feature")]);
  const command = ["run", "--repo", "acme/shop", "--wait", "--json", "Add the feature"];
  const { result } = JSON.parse((await execa(drydock, command, { ...user, env: { PATH, HOME: home } })).stdout);
  expect([result.proof.verdict, repo.pulls.length, repo.files(result.branch).feature]).toEqual([
    "passed",
    1,
    "works\n",
  ]);

  const [script] = /\/assets\/[^"]+\.js/.exec(await (await fetch(link)).text());
  expect((await fetch(new URL(script, link))).headers.get("content-type")).toContain("javascript");
});
