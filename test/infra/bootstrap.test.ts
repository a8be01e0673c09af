import { once } from "node:events";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { packagePath } from "../../core/package.ts";
import { nodeProblem } from "../../infra/node-version.mjs";
import { privateFolder } from "./folder.ts";

const { scripts } = JSON.parse(fs.readFileSync(packagePath("package.json"), "utf8"));

function write(root: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), text);
  }
}

/** Drydock's scripts around a tiny program, so that nothing here touches the checkout under test. */
function project(files: Record<string, string>): string {
  const root = privateFolder();
  fs.cpSync(packagePath("infra"), join(root, "infra"), { recursive: true, filter: (path) => !path.endsWith(".ts") });
  write(root, files);
  return root;
}

async function pack(root: string, version: string): Promise<void> {
  const manifest = { name: "tool", version, scripts: { install: "exit 1" } };
  write(root, { "tool/package.json": JSON.stringify(manifest) });
  await execa("npm", ["pack", "./tool"], { cwd: root });
  const flags = ["--save-dev", "--package-lock-only", "--ignore-scripts", "--offline", "--no-audit"];
  const installed = join(root, "node_modules/.package-lock.json");
  const before = fs.existsSync(installed) && fs.readFileSync(installed);
  await execa("npm", ["install", ...flags, `./tool-${version}.tgz`], { cwd: root });
  if (before) fs.writeFileSync(installed, before);
}

test("installs what the lock file names, only when that changed, and in place", async () => {
  const root = project({ "package.json": "{}", "infra/build.mjs": "" });
  const env = { NODE_ENV: "production", npm_config_offline: "true" };
  const bootstrap = async (): Promise<string> =>
    (await execa("node", ["infra/bootstrap.mjs"], { cwd: root, env })).stderr;
  const installed = (): string => fs.readFileSync(join(root, "node_modules/tool/package.json"), "utf8");

  await pack(root, "1.0.0");
  expect(await bootstrap()).toContain("Installing");
  expect(installed()).toContain("1.0.0");
  expect(await bootstrap()).toBe("");

  write(root, { "node_modules/.cache/kept": "" });
  await pack(root, "2.0.0");
  await bootstrap();
  expect(installed()).toContain("2.0.0");
  expect(fs.existsSync(join(root, "node_modules/.cache/kept"))).toBe(true);
});

test.each(["SIGTERM", "SIGINT"] as const)("npm start passes %s on, and waits for the clean-up", async (signal) => {
  const root = project({
    "package.json": JSON.stringify({ scripts }),
    "package-lock.json": '{"packages": {}}',
    "node_modules/.package-lock.json": '{"packages": {}}',
    "infra/build.mjs": "",
    "dist/cli/main.js": `
      const running = setInterval(() => {}, 1000);
      process.on("${signal}", () => setTimeout(() => (console.log("cleaned up"), clearInterval(running)), 200));
      console.log(process.argv.slice(2).join(" "));`,
  });
  const npm = execa("npm", ["start", "--silent", "--", "--flag"], { cwd: root, forceKillAfterDelay: false });
  await once(npm.stdout, "data");
  npm.kill(signal);
  expect(await npm).toMatchObject({ exitCode: 0, stdout: "up --flag\ncleaned up" });
});

test("builds a part again only when its inputs changed or its output is gone", async () => {
  const root = project({ "sandbox-image/agent/main.ts": "console.log(1 as number)" });
  fs.mkdirSync(join(root, "node_modules"));
  fs.symlinkSync(packagePath("node_modules/rolldown"), join(root, "node_modules/rolldown"));
  const builds = async (): Promise<boolean> =>
    (await execa("node", ["infra/build.mjs", "agent"], { cwd: root })).stderr.includes("Building");

  expect(await builds()).toBe(true);
  write(root, { "web/main.ts": "" });
  expect(await builds()).toBe(false);
  write(root, { "sandbox-image/agent/main.ts": "console.log(2 as number)" });
  expect(await builds()).toBe(true);
  fs.rmSync(join(root, "dist"), { recursive: true });
  expect(await builds()).toBe(true);
  expect((await execa("node", ["dist/sandbox/agent.cjs"], { cwd: root })).stdout).toContain("2");
});

test("knows which versions of Node will do", () => {
  const versions = ["18.20.0", "20.18.3", "20.19.0", "21.7.0", "22.11.0", "22.12.0", "24.0.0"];
  expect(versions.filter((version) => !nodeProblem(version))).toEqual(["20.19.0", "22.12.0", "24.0.0"]);
});
