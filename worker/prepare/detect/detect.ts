import { basename, dirname } from "node:path/posix";
import { go, java, rust } from "./compiled.ts";
import { node } from "./node.ts";
import { type Ecosystem, inFolder, Project, type Toolchain, type Tree } from "./project.ts";
import { python } from "./python.ts";

const ECOSYSTEMS: Ecosystem[] = [node, python, go, rust, java];
const MAX_PROJECTS_EACH = 8;

const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
/** Where a project may be, if its ecosystem has none at the root. */
const PROJECT_FOLDER = /^((apps|packages|services|crates|libs)\/)?\w[^/]*$/;
const NO_PROJECT =
  /^(docs?|examples?|samples?|demos?|tests?|e2e|fixtures|bench(marks?|es)?|fuzz|tools|scripts|vendor|third.party|(web)?site|node_modules|templates?)$/i;

/** The files that detection reads. */
export const DETECTION_READS = anyName(
  String.raw`package\.json|pnpm-(workspace|lock)\.yaml|pyproject\.toml|setup\.(py|cfg)|go\.mod|rust-toolchain(\.toml)?`,
  String.raw`pom\.xml|build\.gradle(\.kts)?|(GNUm|[Mm])akefile|\.(nvmrc|tool-versions|(node|python|java)-version)`,
);

/** The files that say what is installed. A change to one of them needs a new snapshot. */
export const MANIFESTS = anyName(
  String.raw`package\.json|[^/]*[.-]lock(b|file|\.json|\.yaml)?|npm-shrinkwrap\.json|pnpm-workspace\.yaml|bunfig\.toml`,
  String.raw`\.(npmrc|yarnrc(\.yml)?|pnpmfile\.cjs)|\.yarn/.*|patches/.*|[^/]*\.(tgz|whl|gemspec|csproj)|Gemfile|composer\.json`,
  String.raw`\.git(modules|attributes)`,
  String.raw`pyproject\.toml|setup\.(py|cfg)|uv\.toml|Pipfile|[^/]*(requirements|constraints)(/?[^/]*)\.(txt|in)`,
  String.raw`go\.(mod|sum|work)|Cargo\.toml|\.cargo/config(\.toml)?|pom\.xml|\.mvn/.*|[^/]*\.gradle(\.kts)?|gradle(\.properties|/wrapper/.*|/[^/]*\.toml)`,
);

function anyName(...patterns: string[]): RegExp {
  return new RegExp(`(^|/)(${patterns.join("|")})$`);
}

export interface Detected {
  /** For people: "pnpm", "Go in server". */
  names: string[];
  toolchains: Toolchain[];
  tools: string[];
  setup: string[];
  refresh: string[];
  test: string[];
  locked: boolean;
}

/** Works out how a repository is prepared and tested, from its files alone. */
export function detect(tree: Tree): Detected {
  const plans = ECOSYSTEMS.flatMap((ecosystem) =>
    foldersOf(ecosystem, tree).map((folder) => ({ folder, ...ecosystem.plan(new Project(tree, folder)) })),
  );
  const commands = (step: "setup" | "refresh" | "test"): string[] =>
    plans.flatMap((plan) => [plan[step] ?? []].flat().map((command) => inFolder(plan.folder, command)));

  const test = commands("test");
  const makefile = MAKEFILES.map((name) => tree.texts.get(name)).find(Boolean) ?? "";
  const usesMake = !test.length && /^([\w-]+ +)*test( +[\w-]+)* *:(?!:?=)/m.test(makefile);
  const toolchains = plans.flatMap((plan) => plan.toolchains ?? []);
  return {
    names: [
      ...plans.map(({ name, folder }) => (folder ? `${name} in ${folder}` : name)),
      ...(usesMake ? ["make"] : []),
    ],
    // A sandbox has one version of each, so the first project chooses.
    toolchains: toolchains.filter((one) => one === toolchains.find(({ name }) => name === one.name)),
    tools: [...new Set(plans.flatMap(({ tools }) => tools ?? []))],
    setup: commands("setup"),
    refresh: commands("refresh"),
    test: usesMake ? ["make test"] : test,
    locked: plans.every(({ locked }) => locked),
  };
}

function foldersOf({ markers }: Ecosystem, { paths }: Tree): string[] {
  const folders = new Set(paths.filter((path) => markers.test(basename(path))).map((path) => dirname(path)));
  if (folders.has(".")) return [""];
  const likely = [...folders].filter((folder) => PROJECT_FOLDER.test(folder) && !NO_PROJECT.test(basename(folder)));
  return likely.slice(0, MAX_PROJECTS_EACH);
}
