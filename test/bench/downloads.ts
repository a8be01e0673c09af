// What the benchmark fetches and builds. All of it is kept, so that only the first run waits for it.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import { execa } from "execa";
import { sha256 } from "../../core/secrets.ts";
import { step } from "../../infra/progress.ts";
import { removeFolder, temporaryFolder } from "../support/folders.ts";
import type { Files } from "../support/git.ts";

export const PACKAGES = {
  repository: "fastify@5.12.10",
  codex: "@openai/codex@0.177.4",
  pi: "@mariozechner/pi-coding-agent@0.73.1",
  opencode: "opencode-ai@1.19.5",
  sandcastle: "@ai-hero/sandcastle@0.13.0",
};

export const NOTHING_TO_RUN = { ".drydock.yml": "setup: none\nrefresh: none\ntest: none\n" };

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "drydock-bench");

/** A folder whose node_modules holds the package. */
export async function install(spec: string): Promise<string> {
  const folder = join(CACHE, spec.replace("/", "+"));
  if (existsSync(folder)) return folder;
  const staging = `${folder}.partial`;
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging, { recursive: true });
  const flags = ["--prefix", staging, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  await step(`Installing ${spec}`, () => execa("npm", ["install", ...flags, spec]));
  renameSync(staging, folder);
  return folder;
}

/** fastify's package holds its sources, tests and manual, so it serves as a real repository. */
export async function repositoryFiles(): Promise<Files> {
  const root = join(await install(PACKAGES.repository), "node_modules/fastify");
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(root, join(parentPath, name)))
    .filter((path) => !path.startsWith("node_modules/"));
  return { ...Object.fromEntries(files.map((path) => [path, readFileSync(join(root, path))])), ...NOTHING_TO_RUN };
}

/** The tag follows from the Dockerfile alone, which must thus name the versions of what it copies. */
export async function image(name: string, dockerfile: string[], context?: () => Promise<string>): Promise<string> {
  const input = dockerfile.join("\n");
  const tag = `drydock-bench:${name}-${sha256(input).slice(0, 12)}`;
  if (!(await execa("docker", ["image", "inspect", tag], { reject: false })).failed) return tag;

  const empty = temporaryFolder("context");
  const folder = (await context?.()) ?? empty;
  const flags = ["--force-rm", "--network=host", "--build-arg=http_proxy", "--build-arg=https_proxy", "--file=-"];
  await step(`Building ${tag}`, () => execa("docker", ["build", ...flags, `--tag=${tag}`, folder], { input }));
  removeFolder(empty);
  return tag;
}
