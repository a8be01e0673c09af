import { dirname } from "node:path/posix";
import picomatch from "picomatch";
import semver from "semver";
import { parse as parseYaml } from "yaml";
import { z } from "zod";
import { type Ecosystem, inFolder, nearVersions, orNothing, type Project } from "./project.ts";

/** The one in the kit comes first. */
const MAJORS = ["24", "22", "26", "20", "18", "16", "14"];
const LTS_NAMES: Record<string, string> = { fermium: "14", gallium: "16", hydrogen: "18", iron: "20", jod: "22" };

/** Scripts that run on install, and so may have built something from the source, unless they are for these. */
const INSTALL_SCRIPTS = ["postinstall", "prepare"];
const NO_BUILD = /husky|hook|patch-package|playwright|cypress|download|\binstall\b/;

const Texts = z.record(z.string(), z.string().catch("")).catch({});
const Manifest = z.object({
  name: z.string().catch(""),
  packageManager: z.string().catch(""),
  workspaces: z.unknown().optional(),
  scripts: Texts,
  engines: Texts,
  volta: Texts,
  dependencies: Texts,
  devDependencies: Texts,
  optionalDependencies: Texts,
  peerDependencies: Texts,
});
type Manifest = z.infer<typeof Manifest>;

interface Manager {
  name: string;
  locks: string[];
  /** The npm package that provides it, in the version asked for or else in one that reads the lock file. */
  provider?(version: string | undefined, project: Project): string;
  install: { locked: string; unlocked: string };
  test: string;
}

const NPM: Manager = {
  name: "npm",
  locks: ["package-lock.json", "npm-shrinkwrap.json"],
  install: { locked: "npm ci", unlocked: "npm install --no-package-lock" },
  test: "npm test",
};

const MANAGERS: Manager[] = [
  {
    name: "pnpm",
    locks: ["pnpm-lock.yaml"],
    provider(version, project) {
      const format = /^lockfileVersion: '?(\d+)/.exec(project.text("pnpm-lock.yaml"))?.[1] ?? "";
      return `pnpm@${version ?? { 5: "7", 6: "8" }[format] ?? "10"}`;
    },
    install: { locked: "pnpm install --frozen-lockfile", unlocked: "pnpm install --no-frozen-lockfile" },
    test: "pnpm test",
  },
  {
    name: "yarn",
    locks: ["yarn.lock"],
    provider(asked, project) {
      const version = asked ?? (project.has(".yarnrc.yml") ? "4" : "1");
      return /^[01](\.|$)/.test(version) ? `yarn@${version}` : `@yarnpkg/cli-dist@${version}`;
    },
    install: {
      // Yarn 1 and its successors share no flag for this. Under CI, the latter keep to the lock file by themselves.
      locked: "yarn install",
      unlocked: "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install",
    },
    test: "yarn test",
  },
  {
    name: "bun",
    locks: ["bun.lock", "bun.lockb"],
    provider: (version) => `bun@${version ?? "1"}`,
    install: { locked: "bun install --frozen-lockfile", unlocked: "bun install --no-save" },
    test: "bun run test",
  },
  NPM,
];

export const node: Ecosystem = {
  markers: /^package\.json$/,
  plan(project) {
    const root = manifestIn(project, "");
    const [, named, version] = /^(\w+)@(\d+\.\d+\.\d+(?:-[\w.]+)?)/.exec(root.packageManager) ?? [];
    const manager =
      MANAGERS.find(({ name }) => name === named) ?? MANAGERS.find(({ locks }) => project.has(...locks)) ?? NPM;
    const members = root.workspaces || project.has("pnpm-workspace.yaml") ? workspaceMembers(project) : [];
    const hasLock = project.has(...manager.locks);
    const installs = hasLock || members.length > 0 || dependenciesOf(root).length > 0;
    const versions = nodeVersions(project, root);
    const provider = manager.provider?.(version, project);

    const run = (folder: string, script: string): string => inFolder(folder, `${manager.name} run ${script}`);
    const needed = new Set([root, ...members].flatMap(dependenciesOf));
    const built = members.filter(({ name, scripts }) => scripts.build && needed.has(name));
    const onInstall = [...members, root].flatMap(({ folder, scripts }) =>
      INSTALL_SCRIPTS.filter((name) => scripts[name] && !NO_BUILD.test(scripts[name])).map((name) => run(folder, name)),
    );
    const tested = hasTests(root) ? [root] : members.filter(hasTests);
    return {
      name: manager.name,
      toolchains: versions[0] === MAJORS[0] ? [] : [{ name: "nodejs", command: "node", versions }],
      tools: provider ? [`npm install --global ${provider}`] : [],
      setup: installs ? [manager.install[hasLock ? "locked" : "unlocked"]] : [],
      refresh: installs ? [...built.map(({ folder }) => run(folder, "build")), ...onInstall] : [],
      test: tested.map(({ folder }) => inFolder(folder, manager.test)).join(" && ") || undefined,
      locked: hasLock || !installs,
    };
  },
};

type Package = Manifest & { folder: string };

function manifestIn(project: Project, folder: string): Package {
  const json = orNothing(() => JSON.parse(project.text(folder ? `${folder}/package.json` : "package.json")));
  return { ...(Manifest.safeParse(json).data ?? Manifest.parse({})), folder };
}

function dependenciesOf({ dependencies, devDependencies, optionalDependencies, peerDependencies }: Manifest): string[] {
  return Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies, ...peerDependencies });
}

function hasTests({ scripts }: Manifest): boolean {
  return Boolean(scripts.test && !scripts.test.includes("no test specified"));
}

const Globs = z.union([z.array(z.string()), z.object({ packages: z.array(z.string()) }).transform((o) => o.packages)]);

/** Each comes after those that it depends on. */
function workspaceMembers(project: Project): Package[] {
  const listed = orNothing(() => parseYaml(project.text("pnpm-workspace.yaml"))) ?? manifestIn(project, "").workspaces;
  const globs = (Globs.safeParse(listed).data ?? [])
    .map((glob) => glob.replace(/^(!?)\.\/|\/$/g, "$1"))
    .filter(Boolean);
  const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const isMember = picomatch(
    globs.filter((glob) => !glob.startsWith("!")),
    { ignore },
  );
  const folders = project.matching(/\/package\.json$/).map((path) => dirname(path));
  const members = folders.filter((folder) => isMember(folder)).map((folder) => manifestIn(project, folder));

  const [seen, ordered] = [new Set<Package>(), [] as Package[]];
  const visit = (member: Package): void => {
    if (seen.has(member)) return;
    seen.add(member);
    const wanted = new Set(dependenciesOf(member));
    for (const other of members) if (wanted.has(other.name)) visit(other);
    ordered.push(member);
  };
  members.forEach(visit);
  return ordered;
}

function nodeVersions(project: Project, { engines, volta }: Manifest): string[] {
  const asked = project.askedVersion([".nvmrc", ".node-version"], "nodejs|node") ?? volta.node;
  const pinned = nearVersions(
    LTS_NAMES[asked?.toLowerCase().replace("lts/", "") ?? ""] ?? /^v?\d.*/.exec(asked ?? "")?.[0],
    1,
  );
  if (pinned.length) return pinned;
  const range = semver.validRange(engines.node ?? "") ?? "*";
  const open = MAJORS.find((major) => semver.satisfies(`${major}.99.0`, range));
  return open ? [open] : nearVersions(semver.minVersion(range)?.version ?? MAJORS[0], 1);
}
