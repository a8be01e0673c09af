// Usage: node infra/bootstrap.mjs [program [arguments…]]
// Makes a fresh clone ready, then runs the program. It runs before anything is installed: import only Node.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { nodeProblem } from "./node-version.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
/** npm's record of what it installed. It is written last, so an interrupted install has none. */
const INSTALLED = join(root, "node_modules/.package-lock.json");
const NPM_FLAGS = [
  "--include=dev",
  "--include=optional",
  "--ignore-scripts",
  "--no-audit",
  "--no-fund",
  "--loglevel=error",
];

const problem = nodeProblem();
if (problem) fail(problem);

if (!existsSync(INSTALLED)) await install(["ci"]);
else if (lockFileChanged()) await install(["install", "--no-save"]); // In place: `ci` would empty a folder in use.

await run(process.execPath, [join(root, "infra/build.mjs")], "The build failed. Its errors are above.");

const [node = "node", , program, ...args] = process.argv;
if (program) {
  // In this very process, so that signals and the exit code need no go-between.
  process.argv = [node, resolve(program), ...args];
  await import(pathToFileURL(program).href);
}

/** @returns {boolean} */
function lockFileChanged() {
  const installed = packagesIn(INSTALLED);
  return Object.entries(packagesIn(join(root, "package-lock.json"))).some(([path, wanted]) => {
    const found = installed[path];
    return found ? found.version !== wanted.version : path !== "" && !wanted.optional;
  });
}

/**
 * @param {string} lockFile
 * @returns {Record<string, {version: string, optional?: boolean}>}
 */
function packagesIn(lockFile) {
  return JSON.parse(readFileSync(lockFile, "utf8")).packages;
}

/**
 * @param {string[]} command
 * @returns {Promise<void>}
 */
async function install(command) {
  console.error("• Installing npm packages");
  await run("npm", [...command, ...NPM_FLAGS], "npm could not install the packages. Mend the above and try again.");
}

/**
 * @param {string} command
 * @param {string[]} args
 * @param {string} failure
 * @returns {Promise<void>}
 */
async function run(command, args, failure) {
  const child = spawn(command, args, { cwd: root, stdio: "inherit" });
  /** @type {NodeJS.Signals | undefined} */
  let interruption;
  /** @type {(signal: NodeJS.Signals) => void} */
  const forward = (signal) => {
    interruption = signal;
    child.kill(signal);
  };
  process.on("SIGINT", forward).on("SIGTERM", forward);
  const [code] = await once(child, "exit").catch((error) => fail(`Could not run ${command}: ${error.message}`));
  process.off("SIGINT", forward).off("SIGTERM", forward);
  if (interruption) process.kill(process.pid, interruption);
  if (code !== 0) fail(failure);
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(1);
}
