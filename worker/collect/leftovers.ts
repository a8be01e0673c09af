import { buffer } from "node:stream/consumers";
import type { Database, Row } from "../../core/database/client.ts";
import { readArtifact } from "../../core/tasks/artifacts.ts";
import { shorten } from "../../core/text.ts";

export const MAX_LISTED = 100;

/** What the agent changed but its commit cannot hold. */
export interface Leftovers {
  warnings: string[];
  leftOut: string[];
  leftOutPatch: Buffer;
}
export const NO_LEFTOVERS: Leftovers = { warnings: [], leftOut: [], leftOutPatch: Buffer.alloc(0) };

export async function leftoversOf(db: Database, result: Row.Result | null): Promise<Leftovers> {
  if (!result?.leftOut.length) return NO_LEFTOVERS;
  const { warnings, leftOut } = result;
  return { warnings, leftOut, leftOutPatch: await buffer(readArtifact(db, result.id, "leftOut")) };
}

/**
 * A new sandbox opens at a commit, and so lacks what was left out of that. It stays in the patch,
 * unless the agent has changed the same file again.
 */
export function withEarlier(earlier: Leftovers, now: Leftovers): Leftovers {
  if (!earlier.leftOut.length) return now;
  const redone = new Set(sectionsOf(now.leftOutPatch).map(headerOf));
  const kept = sectionsOf(earlier.leftOutPatch).filter((section) => !redone.has(headerOf(section)));
  const paths = earlier.leftOut.filter((path) => !now.leftOut.includes(path));
  const reminder = `Earlier changes were left out, and are kept as a patch: ${shorten(paths.join(", "), 600)}.`;
  return {
    warnings: paths.length ? [...now.warnings, reminder] : now.warnings,
    leftOut: [...now.leftOut, ...paths].slice(0, MAX_LISTED),
    leftOutPatch: Buffer.concat([now.leftOutPatch, Buffer.from(kept.join(""), "latin1")]),
  };
}

/** Each file's part. Latin-1 carries the bytes through unchanged. */
function sectionsOf(patch: Buffer): string[] {
  return patch.toString("latin1").split(/(?<=\n)(?=diff --git )/);
}

function headerOf(section: string): string {
  return section.slice(0, section.indexOf("\n"));
}
