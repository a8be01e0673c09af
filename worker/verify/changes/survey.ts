import type { ChangedFile, Version } from "./changed-files.ts";
import { addedDependencies, changesVersions, type Dependency, isManifest } from "./dependencies.ts";
import { altersTests, rustTests } from "./test-code.ts";
import { mayHoldTestSettings, programsIn, testSettingsIn } from "./test-settings.ts";

const MAX_DEPENDENCIES = 100;

/** What a change does to the tests, as far as its files show. The lists hold paths. */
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
  /** Whether the tests are one of several steps that stop at the first failure. */
  isChained: boolean;
}

/** Which part of a changed file belongs with the tests, when one side's tests are run on the other's code. */
export type TestShare = "all" | "rust-modules" | "none";

export function needsText(path: string): boolean {
  return path.endsWith(".rs") || mayHoldTestSettings(path) || isManifest(path);
}

export function newDependencies(files: ChangedFile[]): Dependency[] {
  return files
    .filter(({ path, before }) => before || !path.includes("/"))
    .flatMap(({ path, before, after }) => addedDependencies(path, before?.text ?? "", after?.text ?? ""))
    .slice(0, MAX_DEPENDENCIES);
}

export function testShareOf(file: ChangedFile): TestShare {
  if (file.isTest || changesSettings(file)) return "all";
  return testsIn(file, file.before) === testsIn(file, file.after) ? "none" : "rust-modules";
}

/** `scripts` is the shell code that the tests begin with. `notInstalled` are the files that set-up did not see. */
export function survey(files: ChangedFile[], scripts: string, notInstalled = files): Survey {
  const pathsOf = (some: ChangedFile[]): string[] => some.map(({ path }) => path);
  const existing = files.filter((file) =>
    file.isTest ? file.before : testShareOf(file) === "rust-modules" && testsIn(file, file.before),
  );
  const edited = existing.filter(({ before, after }) => after && after.id !== before?.id);
  const altered = edited.filter((file) => {
    const [before, after] = [testsIn(file, file.before), testsIn(file, file.after)];
    return before === undefined || after === undefined || altersTests(before, after);
  });
  const programs = programsIn(scripts);
  const isScript = ({ path, isTest }: ChangedFile): boolean => programs.has(path) && !isTest;
  const movesVersions = ({ path, before, after }: ChangedFile): unknown =>
    before && after && changesVersions(path, before.text ?? "", after.text ?? "");
  return {
    paths: pathsOf(files),
    touchesTests: files.some((file) => testShareOf(file) !== "none"),
    deletedTests: pathsOf(existing.filter(({ after }) => !after)),
    editedTests: pathsOf(edited),
    alteredTests: pathsOf(altered),
    settings: pathsOf(files.filter((file) => changesSettings(file) || isScript(file))),
    replacedSettings: pathsOf(files.filter((file) => changesSettings(file) && settingsOf(file, file.before))),
    dependencies: pathsOf(notInstalled.filter(movesVersions)),
    isChained: /&&/.test(scripts.replace(/\bcd [^&]*&&/g, "")),
  };
}

/** Nothing, if they could not be read. */
function testsIn({ path, isTest }: ChangedFile, version?: Version): string | undefined {
  if (isTest) return version?.text;
  return path.endsWith(".rs") ? rustTests(version?.text ?? "") : "";
}

function changesSettings(file: ChangedFile): boolean {
  return mayHoldTestSettings(file.path) && settingsOf(file, file.before) !== settingsOf(file, file.after);
}

/** A file that could not be read is taken to be settings from end to end. */
function settingsOf({ path }: ChangedFile, version?: Version): string {
  return version?.text === undefined ? (version?.id ?? "") : testSettingsIn(path, version.text);
}
