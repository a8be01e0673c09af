import { LRUCache } from "lru-cache";
import { quote } from "shell-quote";
import { layOver, parseSaved } from "../../core/environments/saved.ts";
import { parseSettings } from "../../core/environments/settings-file.ts";
import { Failure } from "../../core/failure.ts";
import { sha256 } from "../../core/secrets.ts";
import { type RepoRules, type RepoSettings, rulesOf, SETTINGS_FILES } from "../../protocol/repo-settings.ts";
import type { Mirror } from "../git/mirror.ts";
import { DETECTION_READS, type Detected, detect, MANIFESTS } from "./detect/detect.ts";
import { DEVCONTAINER_FILES, devcontainerSettings } from "./devcontainer.ts";
import { splitSetup } from "./source-steps.ts";

const MAX_FILES_READ = 1000;

/** How a repository is prepared and tested. All of it comes from the trusted commit and the saved settings. */
export interface Environment {
  /** Null for Drydock's own. */
  image: string | null;
  packages: string[];
  /** Installs toolchains and package managers, before `setup`. */
  tools: string[];
  setup: string[];
  /** The part of the repository's own `setup` that may depend on the source. */
  sourceSetup: string[];
  refresh: string[];
  /** Whether the settings give `refresh`, and so answer for keeping builds fresh. */
  ownRefresh: boolean;
  start: string[];
  test: string[];
  /** A narrower test command, which gets the changed files. */
  testChanged: string[];
  /** JUnit or TAP files that the test command writes. */
  reports: string[];
  checks: Record<string, string[]>;
  env: Record<string, string>;
  allowedHosts: string[];
  approvedPackages: string[];
  rules: RepoRules;
  /** What was found in the repository, for people. */
  detected: string[];
  /** A digest of every manifest and lock file. */
  manifests: string;
  locked: boolean;
  /** What to use if this one, which a devcontainer.json implied, cannot be built. */
  fallback?: Environment;
}

const known = new LRUCache<string, Environment, () => Promise<Environment>>({
  max: 200,
  ignoreFetchAbort: true,
  fetchMethod: (_key, _stale, { context: read }) => read(),
});

/** A commit never changes, so git is asked only once. */
export function readEnvironment(mirror: Mirror, commit: string, saved: string | null): Promise<Environment> {
  return known.forceFetch(`${commit} ${saved ?? ""}`, { context: () => read(mirror, commit, parseSaved(saved)) });
}

async function read(mirror: Mirror, commit: string, saved: RepoSettings): Promise<Environment> {
  const files = await mirror.listFiles(commit);
  const paths = files.map(({ path }) => path);
  const find = (wanted: string): string[] => paths.filter((path) => path.toLowerCase() === wanted.toLowerCase());
  const [settingsName, rival] = SETTINGS_FILES.flatMap(find);
  if (rival)
    throw new Failure("bad_settings", `The repository has both ${settingsName} and ${rival}. Keep one, then retry.`);
  const [devcontainerName] = DEVCONTAINER_FILES.flatMap(find);

  const shallowFirst = (a: string, b: string): number => a.split("/").length - b.split("/").length;
  const forDetection = paths.filter((path) => DETECTION_READS.test(path)).sort(shallowFirst);
  const wanted = [settingsName, devcontainerName, ...forDetection.slice(0, MAX_FILES_READ)];
  const contents = await mirror.readFiles(
    commit,
    wanted.filter((path) => path !== undefined),
  );
  const texts = new Map(Array.from(contents, ([path, bytes]) => [path, new TextDecoder().decode(bytes)]));

  const file = settingsName && contents.get(settingsName);
  const settings = layOver(file ? parseSettings(settingsName, file) : {}, saved);
  const detected = detect({ paths, texts });
  const manifests = sha256(JSON.stringify(files.filter(({ path }) => MANIFESTS.test(path))));

  const environment = { manifests, ...combine(settings, detected) };
  const devcontainer = !settings.image && devcontainerSettings(texts.get(devcontainerName ?? "") ?? "");
  if (!devcontainer) return environment;
  const found = { ...detected, names: ["devcontainer.json", ...detected.names] };
  return { manifests, ...combine(layOver(devcontainer, settings), found), fallback: environment };
}

/** Each setting that is given replaces what was detected for it. */
function combine(settings: RepoSettings, detected: Detected): Omit<Environment, "manifests"> {
  const image = settings.image && settings.image.toLowerCase() !== "none" ? settings.image : null;
  const own = settings.setup && splitSetup(settings.setup);
  const toolchains = detected.toolchains.map(({ name, command, versions }) =>
    quote(["install-toolchain", ...(image ? ["--unless-present", command] : []), name, ...versions]),
  );
  return {
    image,
    packages: settings.packages ?? [],
    tools: [...toolchains, ...detected.tools],
    setup: settings.setup ?? detected.setup,
    sourceSetup: own?.rest ?? [],
    refresh: settings.refresh ?? (own && !own.installs ? [] : detected.refresh),
    ownRefresh: Boolean(settings.refresh),
    start: settings.start ?? [],
    test: settings.test ?? detected.test,
    testChanged: settings.test_changed ?? [],
    reports: settings.reports ?? [],
    checks: settings.checks ?? {},
    env: settings.env ?? {},
    allowedHosts: settings.network?.allow ?? [],
    approvedPackages: settings.approve_packages ?? [],
    rules: rulesOf(settings),
    detected: detected.names,
    // With nothing detected, no lock file vouches for what the repository's own set-up fetches.
    locked: detected.locked && (detected.setup.length > 0 || !settings.setup?.length),
  };
}

/** Nothing but the clone, for a task that is to mend an environment which does not build. */
const BARE: Environment = {
  ...combine({}, detect({ paths: [], texts: new Map() })),
  manifests: "",
};

/** `BARE`, with the rules of whichever settings can be read. */
export async function readBareEnvironment(mirror: Mirror, commit: string, saved: string | null): Promise<Environment> {
  const rules = await readEnvironment(mirror, commit, saved).then(
    (environment) => environment.rules,
    (error: unknown) => (error instanceof Failure ? rulesOf(parseSaved(saved)) : Promise.reject(error)),
  );
  return { ...BARE, rules };
}
