import { z } from "zod";
import { Failure } from "../../core/failure.ts";
import { shorten } from "../../core/text.ts";
import { type RepoSettings, SETTINGS_FILES } from "../../protocol/repo-settings.ts";
import type { Mirror } from "../git/mirror.ts";
import { parseSettings } from "./settings-file.ts";

const MAX_INSTRUCTIONS_LENGTH = 32 << 10;
const MAX_READ_BYTES = 16 << 20;
const NPM_LOCKS = ["package-lock.json", "npm-shrinkwrap.json"];
const OTHER_LOCKS = ["pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"];

/** How a repository is prepared and tested. All of it comes from the trusted commit. */
export interface Environment {
  setup: string[];
  refresh: string[];
  start: string[];
  test: string[];
  /** A narrower test command, which gets the changed files. */
  testChanged: string[];
  /** JUnit or TAP files that the test command writes. */
  reports: string[];
  checks: Record<string, string[]>;
  env: Record<string, string>;
  allowedHosts: string[];
  instructions: string | null;
}

const Manifest = z.looseObject({ scripts: z.looseObject({ test: z.string().optional() }).optional() });

export async function readEnvironment(mirror: Mirror, commit: string): Promise<Environment> {
  const names = (await mirror.git(["ls-tree", "-z", "--name-only", commit])).split("\0");
  const find = (wanted: string): string[] => names.filter((name) => name.toLowerCase() === wanted.toLowerCase());
  const [settingsName, rival] = SETTINGS_FILES.flatMap(find);
  if (rival)
    throw new Failure("bad_settings", `The repository has both ${settingsName} and ${rival}. Keep one, then retry.`);

  const [settingsFile, manifest, instructions] = await readFiles(mirror, commit, [
    settingsName,
    "package.json",
    find("AGENTS.md")[0],
  ]);
  const settings: RepoSettings = settingsName && settingsFile ? parseSettings(settingsName, settingsFile) : {};
  const implied = manifest ? impliedByNpm(names, manifest) : {};
  return {
    setup: settings.setup ?? implied.setup ?? [],
    refresh: settings.refresh ?? [],
    start: settings.start ?? [],
    test: settings.test ?? ((settings.setup ?? implied.setup) && implied.test) ?? [],
    testChanged: settings.test_changed ?? [],
    reports: settings.reports ?? [],
    checks: settings.checks ?? {},
    env: settings.env ?? {},
    allowedHosts: settings.network?.allow ?? [],
    instructions: instructions ? shorten(new TextDecoder().decode(instructions), MAX_INSTRUCTIONS_LENGTH) : null,
  };
}

/** `setup` is missing where the dependencies belong to another package manager. */
function impliedByNpm(names: string[], bytes: Uint8Array): { setup?: string[]; test?: string[] } {
  const manifest = Manifest.safeParse(parseJson(bytes)).data ?? {};
  const script = manifest.scripts?.test;
  const test = script && !script.includes("no test specified") ? ["npm test"] : undefined;
  if (NPM_LOCKS.some((lock) => names.includes(lock))) return { setup: ["npm ci"], test };
  if (OTHER_LOCKS.some((lock) => names.includes(lock))) return { test };
  const needsInstall = Object.keys(manifest).some((key) => /dependencies$|^workspaces$/i.test(key));
  return { setup: needsInstall ? ["npm install --no-package-lock"] : [], test };
}

/** A broken manifest may be the very thing that the task is to mend. */
function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}

/** Reads files from a commit, and follows symbolic links that stay inside it. */
async function readFiles(
  mirror: Mirror,
  commit: string,
  paths: (string | undefined)[],
): Promise<(Buffer | undefined)[]> {
  const input = paths.map((path) => (path ? `${commit}:${path}\n` : "")).join("");
  let rest = await mirror.bytes(["cat-file", "--batch", "--follow-symlinks"], { input, maxBytes: MAX_READ_BYTES });
  return paths.map((path) => {
    if (!path) return undefined;
    const start = rest.indexOf("\n") + 1;
    const [, type, size] = /(\w+) (\d+)\n$/.exec(rest.toString("latin1", 0, start)) ?? [];
    const content = rest.subarray(start, start + Number(size ?? 0));
    rest = rest.subarray(size ? start + content.length + 1 : start);
    return type === "blob" ? content : undefined;
  });
}
