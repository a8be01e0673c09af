import { quote } from "shell-quote";
import type { PackageRequest } from "../../protocol/packages.ts";

interface Installer {
  /** A name in the registry and perhaps a version, and never an address, a path or an option. The first group is the name. */
  spec: RegExp;
  /** Adds packages without running any of their code. */
  add(specs: string, dev: boolean): string;
  /** Prints the registry's addresses, for a tool that would follow a package to other hosts. */
  registries?: string;
  /** Whether it leaves the manifest to the agent. */
  unsaved?: true;
}

const NPM = {
  spec: /^(?!.*\.(?:tgz|tar|gz)$)((?:@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*)(?:@[\w^~<>=*][\w.^~<>=* +-]*)?$/i,
  registries: "npm config list --long | grep -E '^(@.*:)?registry ='",
};
const PYPI = {
  spec: /^(?!.*\.(?:whl|zip|tar|gz|tgz|bz2|xz)$)([a-z\d][\w.-]*)(?:\[[\w,-]+\])?(?:[=~!<>]=?[\w.*+,=~!<>]+)?$/i,
};
const WHEELS_ONLY = "uv pip install --only-binary :all:";

/** By the name that detection gives the package manager. */
const INSTALLERS: Record<string, Installer> = {
  npm: {
    ...NPM,
    add: (specs, dev) =>
      `npm install --ignore-scripts ${dev ? "--save-dev " : ""}$(cd "$(npm prefix)"; [[ -f package-lock.json || -f npm-shrinkwrap.json ]] || echo --no-package-lock) ${specs}`,
  },
  pnpm: {
    ...NPM,
    add: (specs, dev) => `pnpm add --ignore-scripts --ignore-workspace-root-check ${dev ? "--save-dev " : ""}${specs}`,
  },
  yarn: {
    ...NPM,
    registries: `${NPM.registries}; yarn config get registry || yarn config get npmRegistryServer`,
    add: (specs, dev) =>
      `yarn add $([[ $(yarn --version) == 1.* ]] && echo --ignore-scripts -W || echo --mode=skip-build) ${dev ? "--dev " : ""}${specs}`,
  },
  bun: { ...NPM, add: (specs, dev) => `bun add --ignore-scripts ${dev ? "--dev " : ""}${specs}` },
  pip: { ...PYPI, unsaved: true, add: (specs) => `${WHEELS_ONLY} ${specs}` },
  uv: {
    ...PYPI,
    add: (specs, dev) =>
      `uv add --no-sync --no-build ${dev ? "--dev " : ""}${specs} && uv sync --frozen --inexact --no-install-workspace --no-build`,
  },
  // Poetry builds a package that has no wheel just to read its metadata, so uv first makes sure that all have one.
  poetry: {
    ...PYPI,
    add: (specs, dev) =>
      `${WHEELS_ONLY} ${specs} && POETRY_INSTALLER_ONLY_BINARY=:all: poetry add --no-interaction ${dev ? "--group dev " : ""}${specs}`,
  },
  Go: {
    spec: /^([a-z\d][\w.-]*\.[a-z]+(?:\/[\w.~-]+)*)(?:@[\w.+-]+)?$/i,
    add: (specs) =>
      `export GOVCS='*:off' GOPROXY=$(go env GOPROXY | sed 's/[,|]direct//') && go get ${specs} && go mod download`,
  },
  Cargo: {
    spec: /^([a-z][\w-]*)(?:@[\w.^~=+-]+)?$/i,
    add: (specs, dev) => `cargo add ${dev ? "--dev " : ""}${specs} && cargo fetch`,
  },
  Maven: {
    spec: /^(\w[\w.-]*:[\w.-]+):[\w.-]+$/,
    unsaved: true,
    add: (specs) =>
      `for artifact in ${specs}; do mvn --batch-mode --no-transfer-progress dependency:get -Dartifact="$artifact" || exit; done`,
  },
};

const FOLDER = /^\w[\w@.-]*(\/[\w@][\w@.-]*)*$/;

export interface Installation {
  names: string[];
  command: string;
  registries: string | undefined;
  savesManifest: boolean;
}

/** The detected projects, such as "npm" or "Go in server", to which packages can be added. */
export function installableProjects(detected: string[]): string[] {
  return detected.filter((project) => Object.hasOwn(INSTALLERS, project.split(" in ", 1)[0] ?? ""));
}

/** How to carry out a request, or else what is wrong with it. */
export function planInstallation(
  { packages, project, folder, dev }: PackageRequest,
  detected: string[],
): Installation | string {
  const projects = installableProjects(detected);
  const chosen =
    projects.length === 1 ? projects[0] : projects.find((name) => name.toLowerCase() === project?.toLowerCase());
  const [, manager = "", root] = /^(\S+)(?: in (.+))?$/.exec(chosen ?? "") ?? [];
  const installer = INSTALLERS[manager];
  if (!installer) return `Set project to one of: ${projects.join(", ")}.`;
  if (folder && folder !== "." && !FOLDER.test(folder))
    return "folder must be a plain path from the repository's root.";
  const refused = packages.find((spec) => !installer.spec.test(spec));
  if (refused !== undefined)
    return `${refused} is not a package in ${manager}'s registry. Give names and versions only: no addresses or paths.`;

  const place = folder && folder !== "." ? folder : root;
  const within = (command: string): string => (place ? `cd ${quote([`./${place}`])} && ${command}` : command);
  return {
    names: packages.map((spec) => installer.spec.exec(spec)?.[1] ?? spec),
    command: within(installer.add(quote(packages), dev ?? false)),
    registries: installer.registries && within(`{ ${installer.registries}; } || true`),
    savesManifest: !installer.unsaved,
  };
}
