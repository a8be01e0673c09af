import semver from "semver";
import { quote } from "shell-quote";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { type Ecosystem, nearVersions, orNothing, type Project } from "./project.ts";

const MINORS = ["3.13", "3.12", "3.14", "3.11", "3.10", "3.9", "3.8"];
const FOR_TESTS = /^(tests?|testing|dev|develop)$/i;
const REQUIREMENTS =
  /^((dev|tests?)[-_])?requirements([-_/](base|dev|tests?|testing))?\.txt$|^tests?\/requirements\.txt$/;

const Table = z.record(z.string(), z.unknown()).catch({});
const PyProject = z.object({
  project: z.object({ "requires-python": z.string().optional(), "optional-dependencies": Table }).optional(),
  "build-system": z.unknown().optional(),
  "dependency-groups": Table,
  tool: z.object({ poetry: z.object({ dependencies: Table, extras: Table, group: Table }).optional() }).optional(),
});
type PyProject = z.infer<typeof PyProject>;

export const python: Ecosystem = {
  markers: /^(pyproject\.toml|setup\.py|requirements([-_](dev|tests?))?\.txt|pytest\.ini)$/,
  plan(project) {
    const config = PyProject.safeParse(orNothing(() => parseToml(project.text("pyproject.toml")))).data;
    const { name, install, locked } = installer(project, config);
    const hasTests = project.matching(/(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/).length > 0;
    const usesDjango = project.has("manage.py") && !project.has("pytest.ini", "conftest.py");
    const compiles = isPackage(project, config) && project.matching(/\.(pyx|c|cc|cpp|rs)$/).length > 0;
    return {
      name,
      toolchains: [
        { name: "python", command: "python3", versions: pythonVersions(project, config) },
        { name: "uv", command: "uv", versions: ["latest"] },
      ],
      tools: [
        "export VIRTUAL_ENV=~/.venv UV_PROJECT_ENVIRONMENT=~/.venv UV_PYTHON=~/.venv UV_LINK_MODE=copy",
        'uv venv --quiet --seed --system-site-packages --allow-existing --python "$(command -v python3)" ~/.venv',
        'export PATH="$HOME/.venv/bin:$PATH"',
        ...(name === "poetry" ? ['uv tool install --quiet --python "$(command -v python3)" poetry'] : []),
      ],
      setup: [...install, ...(hasTests ? ["python -c 'import pytest' 2> /dev/null || uv pip install pytest"] : [])],
      refresh: compiles ? ["uv pip install --no-deps --reinstall --editable ."] : [],
      test: hasTests ? (usesDjango ? "python manage.py test" : "python -m pytest") : undefined,
      locked,
    };
  },
};

function isPackage(project: Project, config: PyProject | undefined): boolean {
  return project.has("setup.py") || Boolean(config?.["build-system"]);
}

function installer(project: Project, config?: PyProject): { name: string; install: string[]; locked: boolean } {
  const poetry = config?.tool?.poetry;
  const forTests = (table = {}): string[] => Object.keys(table).filter((name) => FOR_TESTS.test(name));
  const extras = forTests({
    ...config?.project?.["optional-dependencies"],
    ...poetry?.extras,
    ...olderExtras(project),
  });
  const groups = forTests({ ...config?.["dependency-groups"], ...poetry?.group });
  const each = (flag: string, values: string[]): string => values.map((value) => ` ${flag} ${quote([value])}`).join("");

  if (project.has("uv.lock")) {
    const install = `uv sync --frozen --inexact --all-packages${each("--extra", extras)}${each("--group", groups)}`;
    return { name: "uv", install: [install], locked: true };
  }
  if (poetry || project.has("poetry.lock")) {
    const install = `poetry install --no-interaction${each("--extras", extras)}${each("--with", groups)}`;
    return { name: "poetry", install: [install], locked: project.has("poetry.lock") };
  }
  const listed = each("--requirement", project.matching(REQUIREMENTS)) + each("--group", groups);
  // With no build system it is an application, of which only the dependencies can be installed.
  const own = isPackage(project, config)
    ? ` --editable '.${extras.length ? `[${extras}]` : ""}'`
    : config?.project && ` --requirement pyproject.toml${each("--extra", extras)}`;
  // The project comes last, so that no line of a requirements file leaves a copy of it in its place.
  const install = [listed, own].filter(Boolean).map((what) => `uv pip install${what}`);
  return { name: "pip", install, locked: false };
}

/** setup.py is a program, so its extras can only be guessed. One that does not exist is just a warning. */
function olderExtras(project: Project): Record<string, true> {
  const declared = `${project.text("setup.py")}\n${project.text("setup.cfg")}`.split("extras_require").slice(1).join();
  return Object.fromEntries(Array.from(declared.matchAll(/(\w+)["']?\s*[:=]/g), ([, name]) => [name, true]));
}

function pythonVersions(project: Project, config?: PyProject): string[] {
  const pinned = nearVersions(project.askedVersion([".python-version"], "python"), 2);
  if (pinned.length) return pinned;
  const asked = String(config?.project?.["requires-python"] ?? config?.tool?.poetry?.dependencies.python ?? "");
  // As a semver range: "~=3.10.2" is "~3.10.2", "~=3.10" is "^3.10", and exclusions of old releases do not matter.
  const range = asked
    .replace(/!=[^,]*|,|=(?==)/g, " ")
    .replace(/~=\s*(?=\d+\.\d+\.)/g, "~")
    .replaceAll("~=", "^");
  const fitting = MINORS.find((minor) => semver.satisfies(`${minor}.99`, semver.validRange(range) ?? "*"));
  return fitting ? [fitting] : nearVersions(asked, 2);
}
