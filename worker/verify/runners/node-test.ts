import { readEvents } from "./node.ts";
import type { Runner } from "./runner.ts";

/** Node reads its flags before any hook runs, so the hook starts it again with one more reporter. */
const nodeHook = String.raw`
const flags = [...(process.env.NODE_OPTIONS || "").split(" "), ...process.execArgv];
const given = (name) => flags.filter((flag) => flag.split("=")[0] === name).length;
const isTestFile = () => /\.[cm]?[jt]sx?$/.test(script) && !script.includes("/node_modules/") &&
  /(require\(|from |import )["']node:test["']/.test(fs.readFileSync(script, "latin1"));
if (process.allowedNodeEnvironmentFlags.has("--test-reporter") && (given("--test") || isTestFile())) {
  const report = claim("node-test");
  const usual = parseInt(process.versions.node) < 23 ? "tap" : "spec";
  const { status, signal } = require("child_process").spawnSync(process.execPath, [
    ...process.execArgv,
    ...(given("--test-reporter") ? [] : ["--test-reporter=" + usual]),
    ...(given("--test-reporter-destination") ? [] : ["--test-reporter-destination=stdout"]),
    "--test-reporter=" + __dirname + "/node-test-reporter.cjs",
    "--test-reporter-destination=" + report,
    ...process.argv.slice(1),
  ], { stdio: "inherit" });
  process.exit(signal ? 128 + require("os").constants.signals[signal] : status);
}`;

const reporter = String.raw`
const { resolve } = require("path");
const line = (value) => JSON.stringify(value) + "\n";
module.exports = async function* (events) {
  yield line({ outcome: "began" });
  const path = [];
  for await (const { type, data } of events) {
    if (type === "test:start") path.splice(data.nesting, Infinity, data.name);
    if (type === "test:diagnostic" && /^duration_ms /.test(data.message)) yield line({ outcome: "ended" });
    if (type !== "test:pass" && type !== "test:fail") continue;

    const { error, type: kind } = data.details;
    const file = data.file && data.file.replace(/^file:\/\//, "");
    // A file counts as a test itself if it has none, or if its process fails.
    const isFile = data.nesting === 0 && resolve(data.name) === file;
    const isSkipped = data.skip !== undefined || data.todo !== undefined;
    const isFault = error && !isSkipped && error.failureType !== "subtestsFailed" && (isFile || kind === "suite");
    if (!isFault && (kind === "suite" || (isFile && error))) continue;
    yield line({
      outcome: isFault ? "fault" : isSkipped ? "skipped" : error ? "failed" : "passed",
      file,
      titles: isFile ? [] : [...path.slice(0, data.nesting), data.name],
      message: error && String(error.cause?.message ?? error.message),
    });
  }
};`;

export const nodeTest: Runner = {
  format: "node-test",
  read: readEvents,
  nodeHook,
  files: { "node-test-reporter.cjs": reporter },
};
