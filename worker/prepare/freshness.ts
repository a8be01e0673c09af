// Decides whether a snapshot serves a commit, and says why.
import { count } from "../../core/text.ts";
import type { Inputs } from "../../protocol/channel.ts";
import type { PathChange } from "../git/mirror.ts";
import { MANIFESTS } from "./detect/detect.ts";
import type { Environment } from "./environment.ts";
import { isSetupScript } from "./source-steps.ts";

/** Digests of all but the repository's files that goes into a snapshot. */
export type Ingredients = Record<keyof typeof CHANGED, string>;

const CHANGED = {
  image: "the image changed",
  settings: "the set-up commands or settings changed",
  secrets: "the secrets changed",
};

/** Kept in a label of the snapshot's image. */
export interface Facts {
  repositoryId: string;
  ingredients: Ingredients;
  commit: string;
  branch: string;
  /** Where its history stops, if that was too large to hold. */
  cut: string[];
  builtAt: number;
  /** The size of the image that it was built on, which it does not add to the disk. */
  baseBytes: number;
  /** Null if set-up may have used any file. */
  inputs: Inputs | null;
  /** False where the detected `refresh` failed, so that it must run even on this commit. */
  refreshed: boolean;
  warnings: string[];
}

export function changedIngredient(was: Ingredients, is: Ingredients): string | undefined {
  return Object.entries(CHANGED).find(
    ([name]) => was[name as keyof Ingredients] !== is[name as keyof Ingredients],
  )?.[1];
}

/** Why these changes since a snapshot's commit need a new one, if they do. */
export function changedFiles({ inputs }: Facts, environment: Environment, changes: PathChange[]): string | undefined {
  const manifests = changes.filter(({ path, isSubmodule }) => isSubmodule || MANIFESTS.test(path));
  if (manifests.length) return `${name(manifests)} changed`;
  if (!environment.sourceSetup.length) return undefined;

  const used = among(inputs && [...inputs.read, ...inputs.rewritten], changes);
  const decisive = environment.ownRefresh ? used.filter(({ path }) => isSetupScript(path, environment.setup)) : used;
  return decisive.length ? `${name(decisive)} changed, which setup ${inputs ? "uses" : "may use"}` : undefined;
}

/** Whether these changes leave what set-up built out of date. What it rewrote in place, a checkout carries along. */
export function outdatesBuild({ inputs }: Facts, changes: PathChange[]): boolean {
  return among(inputs?.read ?? null, changes).length > 0;
}

function among(paths: string[] | null, changes: PathChange[]): PathChange[] {
  if (!paths) return changes;
  const used = new Set(paths);
  return changes.filter(
    ({ path, comesOrGoes, isSubmodule }) =>
      isSubmodule || used.has(path) || (comesOrGoes && foldersOf(path).some((folder) => used.has(folder))),
  );
}

/** Every folder above a path: any of them gains an entry if the folders below it are new too. */
function foldersOf(path: string): string[] {
  return ["/", ...Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1))];
}

function name([first, ...others]: PathChange[]): string {
  const path = Buffer.from(first?.path ?? "", "latin1").toString();
  return others.length ? `${path} and ${count(others.length, "other file")}` : path;
}
