// Usage: node infra/build.mjs [part…]
// Builds the parts whose inputs changed. Tools are imported only when needed, so having nothing to do is quick.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { licences } from "./licences.mjs";

/**
 * @typedef {object} Part
 * @property {string[]} inputs Files and folders.
 * @property {string} output A folder.
 * @property {string[]} [needs] Parts that come first.
 * @property {(output: string) => Promise<void>} build
 */

const COMMON_INPUTS = ["package.json", "package-lock.json", "tsconfig.json", "infra/build.mjs", "infra/licences.mjs"];
const ADDRESSES = "protocol/addresses.ts";
/** Packages try these, and do without them. */
const NATIVE_ADD_ONS = /\.node$|^(bufferutil|cpu-features|msgpackr-extract|pg-native|utf-8-validate)$/;
const STAMPS = "node_modules/.cache/drydock";

/** @type {Record<string, Part>} */
const PARTS = {
  prisma: { inputs: ["prisma/schema"], output: "core/database/generated", build: generateClient },
  server: {
    inputs: ["protocol", "core", "orchestrator", "worker", "infra", "cli"],
    output: "dist/cli",
    needs: ["prisma"],
    build: bundleServer,
  },
  agent: { inputs: ["protocol", "sandbox-image/agent"], output: "dist/sandbox", build: bundleAgent },
  web: { inputs: ["protocol", "web"], output: "dist/web", build: bundleDashboard },
};

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const named = process.argv.slice(2);
try {
  for (const name of named.length > 0 ? named : Object.keys(PARTS)) await update(name);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}

/**
 * @param {string} name
 * @returns {Promise<void>}
 */
async function update(name) {
  const part = PARTS[name];
  if (!part) throw new Error(`There is no part "${name}". Choose from: ${Object.keys(PARTS).join(", ")}.`);
  for (const needed of part.needs ?? []) await update(needed);

  // The stamp covers the output too, so a deleted or half-written one is made again.
  const inputs = digest([...COMMON_INPUTS, ...part.inputs].flatMap(filesIn), fs.readFileSync);
  const stamp = () => `${inputs} ${digest(filesIn(part.output), (file) => String(fs.statSync(file).size))}`;
  const stampFile = join(STAMPS, name);
  if (fs.existsSync(stampFile) && fs.readFileSync(stampFile, "utf8") === stamp()) return;

  console.error(`• Building ${part.output}`);
  await part.build(part.output);
  fs.mkdirSync(STAMPS, { recursive: true });
  fs.writeFileSync(stampFile, stamp());
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesIn(path) {
  const found = fs.statSync(path, { throwIfNoEntry: false });
  if (!found?.isDirectory()) return found ? [path] : [];
  const names = fs.readdirSync(path).filter((name) => name !== "node_modules");
  return names.sort().flatMap((name) => filesIn(join(path, name)));
}

/**
 * @param {string[]} files
 * @param {(file: string) => string | Buffer} describe
 * @returns {string}
 */
function digest(files, describe) {
  const hash = createHash("sha256");
  for (const file of files) hash.update(`\0${file}\0`).update(describe(file));
  return hash.digest("hex");
}

/** @type {Part["build"]} */
async function generateClient() {
  execFileSync(process.execPath, ["node_modules/prisma/build/index.js", "generate", "--schema=prisma/schema"], {
    stdio: ["ignore", "ignore", "pipe"],
    // Generating never runs the native engine, but Prisma downloads it unless some executable is named.
    env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" },
  });
}

/**
 * With its packages inside. An install then has the versions of the lock file, and a start reads few files.
 * @type {Part["build"]}
 */
async function bundleServer(dir) {
  const { build } = await import("rolldown");
  await build({
    input: "cli/main.ts",
    platform: "node",
    external: NATIVE_ADD_ONS,
    makeAbsoluteExternalsRelative: false,
    // Its main file hides its imports from bundlers.
    resolve: { alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" } },
    transform: { define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" } },
    plugins: [precompute(ADDRESSES), licences()],
    output: {
      dir,
      format: "esm",
      cleanDir: true,
      comments: false,
      keepNames: true,
      // Each file costs about a millisecond to load, so all that `ls` and its like need goes into one.
      codeSplitting: { groups: [{ name: "client", test: /commander|cli\/client\/(ls|show)\.ts|core\/package\.ts/ }] },
    },
  });
  const main = join(dir, "main.js");
  fs.writeFileSync(main, fs.readFileSync(main, "utf8").replace(/^(#!.*\n)?/, "#!/usr/bin/env node\n"));
  fs.chmodSync(main, 0o755);
}

/** @type {Part["build"]} */
async function bundleAgent(dir) {
  const { build } = await import("rolldown");
  await build({
    input: "sandbox-image/agent/main.ts",
    platform: "node",
    plugins: [licences()],
    output: { file: join(dir, "agent.cjs"), format: "cjs", minify: true, codeSplitting: false },
  });
}

/** @type {Part["build"]} */
async function bundleDashboard(dir) {
  process.env.NODE_ENV = "production"; // Any other value would ship React's development build.
  const { build } = await import("vite");
  await build({
    root: "web",
    configFile: "web/vite.config.ts",
    logLevel: "warn",
    plugins: [precompute(ADDRESSES), licences()],
    build: { outDir: join(process.cwd(), dir), emptyOutDir: true },
  });
}

/**
 * Runs a module now, and bundles only the value of its default export.
 * @param {string} file
 * @returns {import("rolldown").Plugin}
 */
function precompute(file) {
  return {
    name: "precompute",
    async load(id) {
      if (id !== join(process.cwd(), file)) return undefined;
      const { build } = await import("rolldown");
      const { output } = await build({ input: file, write: false });
      const module = await import(`data:text/javascript,${encodeURIComponent(output[0].code)}`);
      return `export default ${JSON.stringify(module.default)};`;
    },
  };
}
