import { messageOf } from "../../../core/failure.ts";
import { cargo } from "./cargo.ts";
import { go } from "./go.ts";
import { jest, vitest } from "./jest.ts";
import { readJunit } from "./junit.ts";
import { JVM_REPORTS, jvm } from "./jvm.ts";
import { mocha } from "./mocha.ts";
import { nodePreload } from "./node.ts";
import { nodeTest } from "./node-test.ts";
import { pytest } from "./pytest.ts";
import type { ReadReport, Report, Runner } from "./runner.ts";
import { readTap } from "./tap.ts";

const RUNNERS: Runner[] = [nodeTest, jest, vitest, mocha, pytest, go, cargo, jvm];

const readNamed: ReadReport = (text, context) =>
  (text.trimStart().startsWith("<") ? readJunit : readTap)(text, context);

/** The shell code that gets per-test results out of a test command. */
export interface Kit {
  /** Runs once before the tests. */
  install: string;
  /** Runs in the test command's own shell. */
  switchOn: string;
  /** Prints what `readReports` reads. */
  printReports: string;
}

export function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** Where the settings name the reports, the runners are left as they are. */
export function kitFor(folder: string, namedReports: string[]): Kit {
  const parts = namedReports.length ? [] : [...RUNNERS, nodePreload(RUNNERS.flatMap((one) => one.nodeHook ?? []))];
  const kit = `kit=${quote(folder)}`;
  const inWorkspace = namedReports.length
    ? `shopt -s globstar nullglob; IFS=; for glob in ${namedReports.map(quote).join(" ")}; do printf '%s\\0' $glob; done`
    : `find . -name node_modules -prune -o -name .git -prune -o \\( ${JVM_REPORTS.map((path) => `-path '${path}'`).join(" -o ")} \\) -print0`;
  const forEachReport = (command: string): string =>
    `(${inWorkspace}) | sort -zu | while IFS= read -rd '' file; do ${command}; done`;

  const files = parts.flatMap((part) => Object.entries(part.files ?? {}));
  const shims = parts.flatMap((part) => Object.entries(part.shims ?? {}));
  const switchOn = [kit, 'export PATH="$kit/bin:$PATH"', ...parts.flatMap((part) => part.switchOn ?? [])].join("\n");
  return {
    install: [
      `${kit}; mkdir -p "$kit/bin" "$kit/reports"`,
      ...[...files, ["on", switchOn]].map(([name, text = ""]) => `printf %s ${quote(text)} > "$kit/${name}"`),
      ...shims.map(([program, code]) => installShim(program, code)),
      ...parts.flatMap((part) => part.install ?? []),
      // Gradle skips tests whose reports are still there.
      `${forEachReport('[[ $file != */build/test-results/* ]] || rm -f -- "$file"')} || true`,
    ].join("\n"),
    switchOn: `. ${quote(`${folder}/on`)}`,
    printReports: [
      `${kit}; printf '%s\\0' "$PWD"`,
      `show() { printf '%s\\0%s\\0' "$1" "$2"; tr -d '\\0' < "$2"; printf '\\0'; }`,
      `for file in "$kit"/reports/*; do [[ ! -s $file ]] || show "\${file##*.}" "$file"; done`,
      // A report that set-up left, or that was committed, says nothing about this run.
      forEachReport(
        `[[ ! -f $file || ! $file -nt $kit/on ]] || show ${namedReports.length ? "named" : jvm.format} "$file"`,
      ),
    ].join("\n"),
  };
}

function installShim(program: string, code: string): string {
  const body = `report="$kit/reports/$(date +%s%N).${program}"; set -o pipefail
if [[ -z $DRYDOCK_IN_RUNNER$PYTEST_CURRENT_TEST ]]; then ${code}
fi
exec "$real" "$@"`;
  const file = `"$kit/bin/${program}"`;
  const write = `printf '#!%s\\nkit=%q real=%q\\n%s\\n' "$BASH" "$kit" "$real" ${quote(body)} > ${file}`;
  return `if real=$(command -v ${program}); then ${write}; chmod +x ${file}; fi`;
}

/** One for each report that the run left. One that cannot be read is a fault, since it may hide failures. */
export function readReports(printed: string, log: string): Report[] {
  const [root = "", ...fields] = printed.split("\0");
  const reports: Report[] = [];
  for (let at = 0; at + 2 < fields.length; at += 3) {
    const [format, path, text = ""] = fields.slice(at, at + 3);
    const read = RUNNERS.find((runner) => runner.format === format)?.read ?? readNamed;
    try {
      reports.push(read(text, { root, log }));
    } catch (error) {
      const which = path?.startsWith("/") ? `of ${format}` : path;
      reports.push({
        tests: [],
        faults: [{ unit: "", message: `The report ${which} cannot be read: ${messageOf(error)}` }],
      });
    }
  }
  return reports;
}
