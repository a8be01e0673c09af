import { quote } from "shell-quote";

/** A commit's files. `texts` holds only those that detection reads. */
export interface Tree {
  paths: string[];
  texts: Map<string, string>;
}

export interface Toolchain {
  /** Its name on conda-forge. */
  name: string;
  /** An image that has this command keeps its own. */
  command: string;
  /** In order of preference. */
  versions: string[];
}

/** What one project needs. Its commands run in its folder. */
export interface Plan {
  /** For people: "pnpm", "Maven". */
  name: string;
  toolchains?: Toolchain[];
  /** Runs after the toolchains are installed, also where `setup` is the repository's own. Its exports hold. */
  tools?: string[];
  setup?: string[];
  refresh?: string[];
  test?: string;
  /** False where the same manifests can install other versions tomorrow. */
  locked: boolean;
}

export interface Ecosystem {
  /** A folder that holds one of these is a project. */
  markers: RegExp;
  plan(project: Project): Plan;
}

/** A view of the tree from one folder. */
export class Project {
  readonly paths: string[];
  private readonly prefix: string;

  constructor(
    private readonly tree: Tree,
    readonly folder: string,
  ) {
    this.prefix = folder && `${folder}/`;
    this.paths = tree.paths
      .filter((path) => path.startsWith(this.prefix))
      .map((path) => path.slice(this.prefix.length));
  }

  has(...paths: string[]): boolean {
    return paths.some((path) => this.paths.includes(path));
  }

  matching(pattern: RegExp): string[] {
    return this.paths.filter((path) => pattern.test(path));
  }

  /** Empty if there is no such file. */
  text(path: string): string {
    return this.tree.texts.get(this.prefix + path) ?? "";
  }

  /** The version that one of these files, or else `.tool-versions`, asks for: here, or else at the root. */
  askedVersion(files: string[], tool: string): string | undefined {
    const asked = [this.prefix, ""].flatMap((prefix) => [
      ...files.map((file) => /^[ \t]*([^#\s]+)/m.exec(this.tree.texts.get(prefix + file) ?? "")),
      new RegExp(`^(?:${tool})\\s+(\\S+)`, "m").exec(this.tree.texts.get(`${prefix}.tool-versions`) ?? ""),
    ]);
    return asked.find(Boolean)?.[1];
  }
}

/** "v20.11.1" gives 20.11.1, 20.11 and 20, as conda-forge lacks some releases. The first `fixed` parts stay. */
export function nearVersions(asked: string | undefined, fixed: number): string[] {
  const parts = /\d+(\.\d+){0,2}/.exec(asked ?? "")?.[0].split(".") ?? [];
  const lengths = [3, 2, 1].filter((length) => length <= parts.length && length >= Math.min(fixed, parts.length));
  return lengths.map((length) => parts.slice(0, length).join("."));
}

export function inFolder(folder: string, command: string): string {
  return folder ? `(cd ${quote([folder.replace(/^-/, "./-")])} && ${command})` : command;
}

/** A broken manifest may be the very thing that the task is to mend. */
export function orNothing<Value>(parse: () => Value): Value | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
