import pLimit from "p-limit";
import { changesBetween, type Entry, readable } from "../../../protocol/tree-changes.ts";
import { OutputTooLarge } from "../../git/git.ts";
import type { Mirror } from "../../git/mirror.ts";
import { holdsCode, isTestPath } from "./test-code.ts";

const MAX_TEXT_BYTES = 2 << 20;
const MAX_FILES_READ = 400;

export interface Version extends Entry {
  /** One character for each byte. Missing if it was not asked for, or is past the limits. */
  text?: string;
}

export interface ChangedFile {
  path: string;
  /** The path as git holds it, one character for each byte. */
  rawPath: string;
  before?: Version;
  after?: Version;
  isTest: boolean;
}

/** A rename is a deletion and an addition. */
export async function changedFiles(
  mirror: Mirror,
  base: string,
  commit: string,
  needsText: (path: string) => boolean,
): Promise<ChangedFile[]> {
  const changes = await changesBetween((args) => mirror.bytes(args), base, commit);
  const files = changes.map(({ path: rawPath, before, after }): ChangedFile => {
    const path = readable(rawPath);
    return { path, rawPath, before, after, isTest: isTestPath(path) };
  });
  await readTexts(
    mirror,
    files.filter(({ path, isTest }) => isTest || needsText(path)),
  );
  return files;
}

export async function differingPaths(mirror: Mirror, one: string, other: string): Promise<Set<string>> {
  return new Set((await mirror.git(["diff-tree", "-r", "-z", "--name-only", "--no-renames", one, other])).split("\0"));
}

/** Marks the files that a runner reported tests in, whatever they are called, unless they hold code as well. */
export async function markTestFiles(mirror: Mirror, files: ChangedFile[], units: Set<string>): Promise<void> {
  const reported = files.filter(({ path, isTest }) => !isTest && units.has(path));
  await readTexts(mirror, reported);
  for (const file of reported) file.isTest = !holdsCode(`${file.before?.text}\n${file.after?.text}`);
}

async function readTexts(mirror: Mirror, files: ChangedFile[]): Promise<void> {
  const versions = files
    .toSorted((a, b) => Number(!a.before) - Number(!b.before))
    .slice(0, MAX_FILES_READ)
    .flatMap(({ before, after }) => [before ?? [], after ?? []].flat())
    .filter(({ mode }) => mode.startsWith("100"));
  await pLimit(4).map(versions, async (version) => {
    try {
      const bytes = await mirror.bytes(["cat-file", "blob", version.id], { maxBytes: MAX_TEXT_BYTES });
      version.text = bytes.toString("latin1");
    } catch (error) {
      if (!(error instanceof OutputTooLarge)) throw error;
    }
  });
}
