import { z } from "zod";
import { type ReadReport, type Report, type Runner, STOPPED_EARLY, testName } from "./runner.ts";

/**
 * Loads the runners' hooks into each Node process, however deep in scripts it starts. A hook sees `script`,
 * the real path of the main module, and calls `claim(format)` for a report's path if that is its runner.
 * What a claimed process starts is left alone, since tests may run a runner on fixtures that fail.
 */
export function nodePreload(hooks: string[]): Omit<Runner, "format" | "read"> {
  const flag = "--require=$kit/preload.cjs";
  const preload = `
const fs = require("fs");
function claim(format) {
  process.env.DRYDOCK_IN_RUNNER = "1";
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS || "").replace("--require=" + __filename, "").trim();
  return __dirname + "/reports/" + Date.now() + "-" + process.pid + "." + format;
}
if (!process.env.DRYDOCK_IN_RUNNER && !process.env.PYTEST_CURRENT_TEST) {
  let script = "";
  try { script = require.resolve(process.argv[1]); } catch (_) {}
  ${hooks.map((hook) => `{${hook}}`).join("\n")}
}`;
  const addFlag = `[[ $NODE_OPTIONS == *"${flag}"* ]] || export NODE_OPTIONS="$NODE_OPTIONS ${flag}"`;
  // The shim is for scripts that set NODE_OPTIONS themselves.
  return { switchOn: addFlag, shims: { node: addFlag }, files: { "preload.cjs": preload } };
}

const Line = z.discriminatedUnion("outcome", [
  z.object({ outcome: z.enum(["began", "ended"]) }),
  z.object({
    outcome: z.enum(["passed", "failed", "skipped", "fault"]),
    file: z.string().default(""),
    titles: z.array(z.string()),
    message: z.string().optional(),
  }),
]);

/** Reads the JSON lines that the listeners for node:test and Mocha write. */
export const readEvents: ReadReport = (text, { root }) => {
  const report: Report = { tests: [], faults: [] };
  const lines = text.split("\n").slice(0, -1);
  let ended = false;
  for (const json of lines) {
    const line = Line.parse(JSON.parse(json));
    ended = line.outcome === "ended";
    if (!("titles" in line)) continue;
    const { outcome, titles, message } = line;
    const unit = relativeTo(root, line.file);
    if (outcome === "fault") report.faults.push({ unit, message: [...titles, message].join(": ") });
    else report.tests.push({ name: testName(unit, ...titles), unit, outcome, message });
  }
  if (!ended) report.faults.push({ unit: "", message: STOPPED_EARLY });
  return report;
};

export function relativeTo(root: string, file: string): string {
  return file.startsWith(`${root}/`) ? file.slice(root.length + 1) : file;
}
