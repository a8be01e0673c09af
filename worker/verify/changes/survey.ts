import type { ChangedFile, Version } from "./changed-files.ts";
import { addedDependencies, changesVersions, type Dependency, isManifest } from "./dependencies.ts";
import { altersTests, isTestPath, rustTests } from "./test-code.ts";
import { mayHoldTestSettings, programsIn, testSettingsIn } from "./test-settings.ts";

const MAX_DEPENDENCIES = 100;

/** What a change does to the tests, as far as its files show. All but `touchesTests` are lists of paths. */
export interface Survey {
  paths: string[];
  touchesTests: boolean;
  deletedTests: string[];
  /** Test files of the base that differ at all. */
  editedTests: string[];
  /** Those of them in which more was done than to add. */
  alteredTests: string[];
  /** Runners' settings and test scripts, new ones included. */
  settings: string[];
  /** Those of them that take the place of settings that the base had. */
  replacedSettings: string[];
  /** Manifests and lock files that ask for other packages than were installed. */
  dependencies: string[];
}

/** Which part of a changed file belongs with the tests, when one side's tests are run on the other's code. */
export type TestShare = "all" | "rust-modules" | "none";

export function needsText(path: string): boolean {
  return isTestPath(path) || path.endsWith(".rs") || mayHoldTestSettings(path) || isManifest(path);
}

export function newDependencies(files: ChangedFile[]): Dependency[] {
  return files
    .filter(({ path, before }) => before || !path.includes("/"))
    .flatMap(({ path, before, after }) => addedDependencies(path, before?.text ?? "", after?.text ?? ""))
    .slice(0, MAX_DEPENDENCIES);
}

/** `units` are what the runners reported tests in, which finds test files whatever they are called. */
export function testShareOf(file: ChangedFile, units: Set<string>): TestShare {
  if (isTestFile(file, units) || changesSettings(file)) return "all";
  const { path, before, after } = file;
  return path.endsWith(".rs") && rustTests(before?.text ?? "") !== rustTests(after?.text ?? "")
    ? "rust-modules"
    : "none";
}

/** `scripts` is the shell code that the tests begin with. */
export function survey(files: ChangedFile[], units: Set<string>, scripts: string): Survey {
  const pathsOf = (some: ChangedFile[]): string[] => some.map(({ path }) => path);
  const testsIn = (file: ChangedFile, version?: Version): string | undefined =>
    isTestFile(file, units) ? version?.text : rustTests(version?.text ?? "");
  const existing = files.filter((file) =>
    isTestFile(file, units) ? file.before : testShareOf(file, units) === "rust-modules" && testsIn(file, file.before),
  );
  const edited = existing.filter(({ before, after }) => after && after.id !== before?.id);
  const altered = edited.filter((file) => {
    const [before, after] = [testsIn(file, file.before), testsIn(file, file.after)];
    return before === undefined || after === undefined || altersTests(before, after);
  });
  const programs = programsIn(scripts);
  const isScript = ({ path }: ChangedFile): boolean => programs.has(path) && !units.has(path);
  return {
    paths: pathsOf(files),
    touchesTests: files.some((file) => testShareOf(file, units) !== "none"),
    deletedTests: pathsOf(existing.filter(({ after }) => !after)),
    editedTests: pathsOf(edited),
    alteredTests: pathsOf(altered),
    settings: pathsOf(files.filter((file) => changesSettings(file) || isScript(file))),
    dependencies: pathsOf(
      files.filter(
        ({ path, before, after }) => before && after && changesVersions(path, before.text ?? "", after.text ?? ""),
      ),
    ),
    replacedSettings: pathsOf(files.filter((file) => changesSettings(file) && settingsOf(file, file.before))),
  };
}

function isTestFile({ path }: ChangedFile, units: Set<string>): boolean {
  return isTestPath(path) || units.has(path);
}

function changesSettings(file: ChangedFile): boolean {
  return mayHoldTestSettings(file.path) && settingsOf(file, file.before) !== settingsOf(file, file.after);
}

/** A file that could not be read is taken to be settings from end to end. */
function settingsOf({ path }: ChangedFile, version?: Version): string {
  return version?.text === undefined ? (version?.id ?? "") : testSettingsIn(path, version.text);
}
