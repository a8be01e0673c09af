import { posix } from "node:path";
import { firstBytes, type Tree } from "./tree.ts";

/** Shared by the files from the root down to any one folder, as in Codex. */
export const MAX_INSTRUCTION_BYTES = 32 << 10;
const MAX_CANDIDATES = 1000;
const MAX_IMPORT_DEPTH = 5;
const MAX_IMPORTS = 1000;

/** A folder gets the first of these that holds anything. */
const NAMES = ["agents.override.md", "agents.md", "claude.md", ".claude/claude.md"];
const CANDIDATE = /^(.*?)(?<![^/])(agents\.override\.md|agents\.md|claude\.md|\.claude\/claude\.md)$/i;

export interface InstructionFile {
  path: string;
  text: string;
  isCut: boolean;
}

/** What holds for one folder: its own file, then those that it imports. */
export interface Instructions {
  /** Empty for the root. Any other ends in a slash. */
  folder: string;
  files: InstructionFile[];
}

/** Each folder comes after those that it lies in. */
export async function readInstructions(tree: Tree): Promise<Instructions[]> {
  const candidates = tree.paths
    .flatMap((path) => {
      const [, folder = "", name] = CANDIDATE.exec(path) ?? [];
      return name ? [{ path, folder, rank: NAMES.indexOf(name.toLowerCase()) }] : [];
    })
    .sort((a, b) => a.folder.length - b.folder.length || a.rank - b.rank)
    .slice(0, MAX_CANDIDATES);
  const texts = await tree.read(candidates.map(({ path }) => path));

  const chosen = new Map<string, string>();
  for (const { path, folder } of candidates) {
    if (!chosen.has(folder) && texts.get(path)?.trim()) chosen.set(folder, path);
  }
  const imports = await readImports(tree, texts, [...chosen.values()].filter(takesImports));

  const found: (Instructions & { bytesLeft: number })[] = [];
  for (const [folder, path] of chosen) {
    let bytesLeft = found.findLast((outer) => folder.startsWith(outer.folder))?.bytesLeft ?? MAX_INSTRUCTION_BYTES;
    const paths = new Set([path]);
    // A set's iterator also visits what is added on the way.
    if (takesImports(path)) for (const one of paths) for (const next of imports.get(one) ?? []) paths.add(next);
    const files = [...paths].map((one) => {
      const whole = texts.get(one)?.trim() ?? "";
      const text = firstBytes(whole, bytesLeft);
      bytesLeft -= Buffer.byteLength(text);
      return { path: one, text, isCut: text.length < whole.length };
    });
    found.push({ folder, files, bytesLeft });
  }
  return found;
}

function takesImports(path: string): boolean {
  return /claude\.md$/i.test(path);
}

/** Adds the imported files to `texts`, and tells which ones each file imports. */
async function readImports(tree: Tree, texts: Map<string, string>, roots: string[]): Promise<Map<string, string[]>> {
  const imports = new Map<string, string[]>();
  let level = roots;
  for (let depth = 0; depth < MAX_IMPORT_DEPTH && level.length; depth++) {
    const named = level.map((path) => [path, importsIn(path, texts.get(path) ?? "")] as const);
    const wanted = [...new Set(named.flatMap(([, paths]) => paths))].slice(0, MAX_IMPORTS);
    for (const [path, text] of await tree.read(wanted.filter((path) => !texts.has(path)))) texts.set(path, text);
    for (const [path, paths] of named)
      imports.set(
        path,
        paths.filter((one) => texts.has(one)),
      );
    level = wanted.filter((path) => texts.has(path) && !imports.has(path));
  }
  return imports;
}

/** Each `@path` outside code that stays within the repository. */
function importsIn(path: string, text: string): string[] {
  const prose = text.slice(0, MAX_INSTRUCTION_BYTES).replace(/^ *(```|~~~).*?(^ *\1|$(?!.))|`[^`\n]*`/gms, "");
  return Array.from(prose.matchAll(/(?<!\S)@((?:\\ |[^\s/~])(?:\\ |\S)*)/g), ([, name = ""]) =>
    posix.join(posix.dirname(path), name.replace(/[.,;:!?)]{1,5}$/, "").replaceAll("\\ ", " ")),
  ).filter((target) => !/^\.\.?(\/|$)/.test(target));
}
