const TEST_PATHS = [
  /(^|\/)(tests?|specs?|e2e|testdata|__(tests|snapshots|mocks|fixtures)__)\//,
  /(^|\/)(test[_-][^/]+|tests?\.\w+|conftest\.py)$/,
  /[._-](test|spec)s?\.\w+$/,
  /[a-z\d]Tests?\.(java|kt|groovy|scala|cs|swift|php)$/,
];

export function isTestPath(path: string): boolean {
  return TEST_PATHS.some((pattern) => pattern.test(path));
}

/** Signs that a file with tests is itself code under test: it exports something, or has doctests. */
export function holdsCode(source: string): boolean {
  return /^export |\bexports\b|^[ \t]*>>> /m.test(source);
}

/** A test module inside a Rust source file, laid out as rustfmt does it. */
const RUST_TESTS =
  /^#\[cfg\(test\)\]\r?\n(?:#\[.*\r?\n)*(?:pub\S* )?mod \w+ \{\r?\n[\s\S]*?^\}(?=\s*(?![\s\S])|\s+^(?:[#/]|pub|fn|impl|mod|use|struct|enum|const))/gm;

/** Each module that never ends costs a scan of the rest of the file. */
const MAX_RUST_MODULES = 100;

function isScannable(source: string): boolean {
  return source.split("#[cfg(test)]", MAX_RUST_MODULES + 1).length <= MAX_RUST_MODULES;
}

export function rustTests(source: string): string {
  return (isScannable(source) && source.match(RUST_TESTS)?.join("\n")) || "";
}

export function withRustTests(source: string, tests: string): string {
  return `${isScannable(source) ? source.replace(RUST_TESTS, "") : source}\n${tests}\n`;
}

const BLOCK_COMMENT = /^[ \t]*\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/gm;
const SAYS_NOTHING =
  /^(\/\/|# |(import|use|package) |from \S+ import |(const|let|var) .*= require\(|\} from |[\s()[\]{}]*$)/;
const EARLY_RETURN = /^(if .*)?\breturn$/;

/** Whether tests that were there now say something else. Adding tests, moving them and indenting them do not count. */
export function altersTests(before: string, after: string): boolean {
  const [oldLines, newLines] = [statementsOf(before), statementsOf(after)];
  const unmatched = new Map<string, number>();
  for (const line of oldLines) unmatched.set(line, (unmatched.get(line) ?? 0) + 1);
  for (const [at, line] of newLines.entries()) {
    const left = unmatched.get(line) ?? 0;
    if (left) unmatched.set(line, left - 1);
    else if (EARLY_RETURN.test(line) && unmatched.get(newLines[at + 1] ?? "")) return true;
  }
  return [...unmatched.values()].some(Boolean);
}

function statementsOf(source: string): string[] {
  return source
    .replace(BLOCK_COMMENT, "")
    .split("\n")
    .map((line) => line.trim().replace(/\s+/g, " ").replace(/[,;]$/, ""))
    .filter((line) => !SAYS_NOTHING.test(line));
}
