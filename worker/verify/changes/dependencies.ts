import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { quote } from "../runners/kit.ts";

export interface Dependency {
  name: string;
  /** A shell command that succeeds if it is installed. */
  probe?: string;
}

interface Manifest {
  path: RegExp;
  namesIn(text: string): string[];
  /** Without one, it is the build tool that finds out, and its output says so. */
  probe?(name: string, folder: string): string;
}

const Table = z.record(z.string(), z.unknown()).catch({});
const at = (value: unknown, ...keys: string[]): unknown => keys.reduce((inner, key) => Table.parse(inner)[key], value);
const keysOf = (table: unknown): string[] => Object.keys(Table.parse(table));
const captures = (text: string, pattern: RegExp): string[] =>
  Array.from(text.matchAll(pattern), ([, name = ""]) => name);

const requirementsIn = (text: string): string[] => captures(text, /^([a-z\d][\w.-]*)[ \t]*(?:[[<>=!~@#][^;\n]*)?$/gim);
const pythonProbe = (name: string): string =>
  `python3 -c 'import sys, importlib.metadata as m; m.version(sys.argv[1])' ${quote(name)}`;

const MANIFESTS: Manifest[] = [
  {
    path: /(^|\/)package\.json$/,
    namesIn: (text) => ["dependencies", "devDependencies"].flatMap((key) => keysOf(at(JSON.parse(text), key))),
    probe: (name, folder) =>
      `cd ${quote(`./${folder}`)}; until [[ -e node_modules/${quote(name)} || $PWD == / ]] || grep -qsF ${quote(`["${name}",`)} .pnp.cjs; do cd ..; done; [[ $PWD != / ]]`,
  },
  { path: /(^|\/)requirements(?![\w/-]*doc)[\w/-]*\.txt$/, namesIn: requirementsIn, probe: pythonProbe },
  {
    path: /(^|\/)pyproject\.toml$/,
    namesIn(text) {
      const toml = parseToml(text);
      const groups = [at(toml, "dependency-groups"), at(toml, "project", "optional-dependencies")];
      const lists = [
        at(toml, "project", "dependencies"),
        ...groups.flatMap((group) => [at(group, "dev"), at(group, "test")]),
      ];
      const lines = lists.flat().filter((line) => typeof line === "string");
      const poetry = keysOf(at(toml, "tool", "poetry", "dependencies")).filter((name) => name !== "python");
      return [...requirementsIn(lines.join("\n")), ...poetry];
    },
    probe: pythonProbe,
  },
  {
    path: /(^|\/)Cargo\.toml$/,
    namesIn(text) {
      const toml = parseToml(text);
      const tables = ["dependencies", "dev-dependencies", "build-dependencies"].map((key) => at(toml, key));
      return [...tables, at(toml, "workspace", "dependencies")].flatMap(keysOf);
    },
  },
  { path: /(^|\/)go\.mod$/, namesIn: (text) => captures(text, /^(?:require)?[ \t]+(\S+) v\d/gm) },
  { path: /(^|\/)pom\.xml$/, namesIn: (text) => captures(text, /<artifactId>([^<]+)/g) },
  {
    path: /(^|\/)(build\.gradle(\.kts)?|libs\.versions\.toml)$/,
    namesIn: (text) => captures(text, /["']([\w.-]+:[\w.-]+)[:"']/g),
  },
];

/** Manifests here are not what the tests are installed from. */
const ASIDE = /(^|\/)(examples?|docs?|fixtures|testdata|templates?|benchmarks?)\//;

function manifestFor(path: string): Manifest | undefined {
  return ASIDE.test(path) ? undefined : MANIFESTS.find((manifest) => manifest.path.test(path));
}

export function isManifest(path: string): boolean {
  return manifestFor(path) !== undefined;
}

export function addedDependencies(path: string, before: string, after: string): Dependency[] {
  const manifest = manifestFor(path);
  if (!manifest) return [];
  try {
    const known = new Set(before ? manifest.namesIn(before) : []);
    const added = new Set(manifest.namesIn(after).filter((name) => !known.has(name)));
    return Array.from(added, (name) => ({ name, probe: manifest.probe?.(name, path.replace(/[^/]*$/, "")) }));
  } catch {
    // A manifest that cannot be read is for the tests to judge.
    return [];
  }
}

const LOCK_FILE = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|(yarn|bun|uv|poetry)\.lock|requirements[\w-]*\.txt)$/;

/** Whether a file now asks for other versions, of packages that the tests then run with as they were installed. */
export function changesVersions(path: string, before: string, after: string): boolean {
  if (ASIDE.test(path)) return false;
  if (!/(^|\/)package\.json$/.test(path)) return LOCK_FILE.test(path);
  const [was, is] = [before, after].map((text) => captures(text, /"(?:d|devD)ependencies": *\{([^}]*)/g).join());
  return was?.replace(/\s/g, "") !== is?.replace(/\s/g, "");
}

const NOT_FOUND =
  /^.*(no matching package|failed to (get|download)|go\.sum entry|lookup disabled|go: downloading|Could not resolve|offline mode).*(\n.*)?/gm;

/** Those that a failed build says that it could not get. */
export function notFoundIn(log: string, dependencies: Dependency[]): string[] {
  const complaints = dependencies.length ? (log.match(NOT_FOUND) ?? []).join("\n") : "";
  return dependencies.filter(({ name, probe }) => !probe && complaints.includes(name)).map(({ name }) => name);
}
