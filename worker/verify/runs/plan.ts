import type { Environment } from "../../prepare/environment.ts";
import type { ChangedFile } from "../changes/changed-files.ts";

/** The script is one argument to bash, and Linux takes 128 KiB for that. */
const MAX_FILE_LIST_BYTES = 60_000;

/** What a test run does. All of it but `files` comes from the trusted commit. */
export interface Plan {
  commands: string[];
  /** The commands' arguments, if the proof is partial. */
  files?: string[];
  reports: string[];
  checks: Record<string, string[]>;
}

export function fullPlan({ test, reports, checks }: Environment): Plan {
  return { commands: test, reports, checks };
}

export function isEmpty({ commands, checks }: Plan): boolean {
  return !commands.length && !Object.keys(checks).length;
}

const CHANGES_THE_SHELL = /(^|[;&|\n])\s*((cd|pushd|export|source|set|unset|\.)\s|\w+=\S*\s*([;\n]|$)|\w+ ?\(\))/;

/** The commands, in groups that can each have a shell of their own. */
export function stepsOf({ commands }: Plan): string[][] {
  const dependOnEachOther = commands
    .slice(0, -1)
    .some((command) => CHANGES_THE_SHELL.test(command.replace(/^\(.*\)$/s, "")));
  return dependOnEachOther ? [commands] : commands.map((command) => [command]);
}

/** The narrower command, where there is one and it can be given the files. */
export function planFor(environment: Environment, changed: ChangedFile[]): Plan {
  const { testChanged } = environment;
  const files = changed.map(({ path }) => path);
  const fits = Buffer.byteLength(files.join("'' ")) < MAX_FILE_LIST_BYTES;
  if (!testChanged.length || !fits || !changed.some(({ after }) => after)) return fullPlan(environment);

  const takesThem = testChanged.some((command) => /\$\{?[@*1]/.test(command));
  const commands = takesThem ? testChanged : testChanged.with(-1, `${testChanged.at(-1)} "$@"`);
  return { ...fullPlan(environment), commands, files };
}
