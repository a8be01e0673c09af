import { z } from "zod";

type Part = (text: string) => string;

const whole: Part = (text) => text;
const matches =
  (...patterns: RegExp[]): Part =>
  (text) =>
    patterns.flatMap((pattern) => text.match(pattern) ?? []).join("\n");

/** Files that say which tests run and how, and the part of each that does. */
const SETTINGS: [name: RegExp, part: Part][] = [
  [/^package\.json$/, npmPart],
  [/^((jest|vitest|karma|ava)[.\w-]*\.(conf(ig)?|workspace|setup)\.\w+|\.mocharc.*|mocha\.opts|\.taprc)$/, whole],
  [/^(\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|junit-platform\.properties|maven\.config|\.drydock\.ya?ml)$/, whole],
  [/^vite\.config\.\w+$/, matches(/^[ \t]*test:[\s\S]*/gm)],
  [/^\.npmrc$/, matches(/^(script-shell|ignore-scripts|node-options).*/gm)],
  [/^conftest\.py$/, matches(/^(collect_ignore|def pytest_).*(\n([ \t].*)?$)*/gm)],
  [
    /^(pyproject\.toml|setup\.cfg|Cargo\.toml)$/,
    matches(/^\[+(tool[.:]pytest|test\]).*(\n(?!\[).*)*/gm, /^(test|doctest|harness|autotests) *=.*/gm),
  ],
  [
    /^(GNUmakefile|[Mm]akefile)$/,
    matches(/^(?!\.PHONY)[^\s:]{0,200}(test|check)[^\s:]{0,200}[ \t]*[:?+=].*(\n\t.*)*/gim),
  ],
  [/^pom\.xml$/, matches(/maven-(surefire|failsafe)-plugin[\s\S]*?(?:<\/plugin>|$)/g, /<(skipI?T|maven\.test\.).*/g)],
  [/^build\.gradle(\.kts)?$/, matches(/^(test\b|tasks\b.*\b[Tt]est\b).*(\n[ \t].*)*/gm)],
];

function partFor(path: string): Part | undefined {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return SETTINGS.find(([pattern]) => pattern.test(name))?.[1];
}

export function mayHoldTestSettings(path: string): boolean {
  return partFor(path) !== undefined;
}

/** Empty if the file has none. */
export function testSettingsIn(path: string, text: string): string {
  return partFor(path)?.(text).trim() ?? "";
}

const Manifest = z.looseObject({ scripts: z.record(z.string(), z.string()).default({}) });
const RUNNER_KEYS = ["jest", "mocha", "vitest", "ava", "tap", "c8", "nyc"];

/** The test scripts, the scripts that they call, and the runners' keys. */
function npmPart(text: string): string {
  let manifest: z.infer<typeof Manifest>;
  try {
    manifest = Manifest.parse(JSON.parse(text));
  } catch {
    return "";
  }
  const { scripts } = manifest;
  const names = new Set(Object.keys(scripts).filter((name) => /^(pre|post)?test\b/.test(name)));
  for (const name of names) {
    for (const word of scripts[name]?.split(/[\s;&|"']+/) ?? []) if (Object.hasOwn(scripts, word)) names.add(word);
  }
  return [
    ...[...names].sort().map((name) => `${name}; ${scripts[name]}`),
    ...RUNNER_KEYS.filter((key) => key in manifest).map((key) => JSON.stringify(manifest[key])),
  ].join("\n");
}

const PROGRAM =
  /(?:^|[;&|(\t@])\s*(?:(?:\w*sh|node|tsx|python3?|ruby|perl|source|\.) +(?:-\S+ +)*)?(?:\.\/)?([\w./-]+)/gm;

/** The programs and scripts that shell code starts. */
export function programsIn(code: string): Set<string> {
  return new Set(Array.from(code.matchAll(PROGRAM), ([, program = ""]) => program));
}
