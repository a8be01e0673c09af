import { z } from "zod";
import { type Outcome, type Report, type Runner, STOPPED_EARLY, testName } from "./runner.ts";

/** Keeps the events, and prints the text that they carry, as `go test -v` would. */
const shim = String.raw`
if [[ $1 == test && $2 != -C* ]]; then
  export DRYDOCK_IN_RUNNER=1
  args=() show=(sed -uE '/^\{"(Time|ImportPath|Action)"/ {
    /"Output":"/!d; s/^.*[{,]"Output":"(([^"\\]|\\.)*)".*/\1/; s/\\\\/\x01/g; s/\\n$//; s/\\n/\n/g; s/\\t/\t/g
    s/\\"/"/g; s/\\u003c/</g; s/\\u003e/>/g; s/\\u0026/\&/g; s/\x01/\\/g }')
  for arg in "${"$"}{@:2}"; do
    case $arg in -json | --json) show=(cat) ;; -failfast | --failfast) ;; *) args+=("$arg") ;; esac
  done
  "$real" test -json "${"$"}{args[@]}" | tee "$report" | "${"$"}{show[@]}"
  exit
fi`;

const Event = z.object({
  Action: z.string(),
  Package: z.string().default(""),
  Test: z.string().optional(),
  Output: z.string().default(""),
});

const OUTCOMES: Record<string, Outcome> = { pass: "passed", fail: "failed", skip: "skipped" };
const MAX_OUTPUT_LENGTH = 2000;

export const go: Runner = {
  format: "go",
  shims: { go: shim },
  read(text) {
    const report: Report = { tests: [], faults: [] };
    const running = new Map<string, { unit: string; output: string }>();
    const withFailures = new Set<string>();
    for (const line of text.split("\n")) {
      // Before Go 1.24, this comes as plain text.
      const [, unbuilt] = /^FAIL\s+(\S+) \[(?:build|setup) failed\]/.exec(line) ?? [];
      if (unbuilt) report.faults.push({ unit: unbuilt, message: line });
      if (!line.startsWith("{")) continue;

      const { Action, Package: unit, Test, Output } = Event.parse(JSON.parse(line));
      if (!unit || Test?.startsWith("Benchmark")) continue;
      const name = testName(unit, Test ?? "");
      if (Action === "run" || Action === "start") running.set(name, { unit, output: "" });
      const state = running.get(name);
      if (state && state.output.length < MAX_OUTPUT_LENGTH) state.output += Output;
      // A panic fails one test, and takes the package's later ones with it.
      if (/^panic: /.test(Output)) running.set(unit, { unit, output: Output });

      const outcome = OUTCOMES[Action];
      if (!outcome) continue;
      running.delete(name);
      const message = state?.output;
      if (Test) report.tests.push({ name, unit, outcome, message });
      if (Test && outcome === "failed") withFailures.add(unit);
      if (!Test && outcome === "failed" && (!withFailures.has(unit) || message?.startsWith("panic: ")))
        report.faults.push({ unit, message: message || "The package failed outside its tests." });
    }
    for (const [name, { unit }] of running) report.faults.push({ unit, message: `${name}: ${STOPPED_EARLY}` });
    return report;
  },
};
