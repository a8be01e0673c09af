// Learns which of the repository's files set-up depends on, from their access times.
import { lstatSync, lutimesSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { type Inputs, KIT, MAX_INPUTS_LENGTH } from "../../../protocol/channel.ts";
import { WORKSPACE } from "../process/user.ts";

/** Paths are Latin-1 strings of bytes, and those of folders end in a slash. */
let watched: Map<string, number> | undefined;

const place = (path: string): Buffer => Buffer.from(`${WORKSPACE}/${path}`, "latin1");

export function watchReads(): void {
  if (!recordsReads()) return;
  const modified = new Map<string, number>();
  const visit = (path: string): void => {
    const stats = lstatSync(place(path));
    const name = path && stats.isDirectory() ? `${path}/` : path;
    for (const child of stats.isDirectory() ? readdirSync(place(path), "latin1") : []) {
      if (child !== ".git") visit(name + child);
    }
    // In the past, so that a write within this tick of the clock shows too.
    const seconds = Math.floor(stats.mtimeMs / 1000) - 1;
    lutimesSync(place(path), 0, seconds);
    modified.set(name || "/", seconds * 1000);
  };
  visit("");
  watched = modified;
}

/** Null where that is unknown or too much to list, so that every file must be assumed. */
export function inputs(): Inputs | null {
  if (!watched) return null;
  const found: Inputs = { read: [], rewritten: [] };
  for (const [path, modified] of watched) {
    const stats = lstatSync(place(path.replace(/\/$/, "")), { throwIfNoEntry: false });
    if (!stats || (!stats.isDirectory() && stats.mtimeMs !== modified)) found.rewritten.push(path);
    else if (stats.atimeMs) found.read.push(path);
  }
  return JSON.stringify(found).length <= MAX_INPUTS_LENGTH ? found : null;
}

/** A disk that is mounted with noatime does not. */
function recordsReads(): boolean {
  const probe = `${KIT}/read-probe`;
  writeFileSync(probe, "x");
  lutimesSync(probe, 0, new Date());
  readFileSync(probe);
  return lstatSync(probe).atimeMs > 0;
}
