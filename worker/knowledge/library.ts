import { LRUCache } from "lru-cache";
import { Failure } from "../../core/failure.ts";
import { OutputTooLarge } from "../git/git.ts";
import type { Mirror } from "../git/mirror.ts";
import { type Instructions, readInstructions } from "./instruction-files.ts";
import { type LocalServers, readLocalServers } from "./mcp/local-servers.ts";
import { readSkills, type Skills } from "./skill-files.ts";
import { openTree } from "./tree.ts";

/** All that one commit holds for agents. It is read from the mirror, so nothing in a sandbox has a say. */
export interface Library {
  instructions: Instructions[];
  skills: Skills;
  servers: LocalServers;
}

const known = new LRUCache<string, Library, Mirror>({
  max: 200,
  maxSize: 64 << 20,
  sizeCalculation: (library) => JSON.stringify(library).length,
  ignoreFetchAbort: true,
  fetchMethod: (commit, _stale, { context: mirror }) => read(mirror, commit),
});

/** A commit never changes, so git is asked only once. */
export function readLibrary(mirror: Mirror, commit: string): Promise<Library> {
  return known.forceFetch(commit, { context: mirror });
}

async function read(mirror: Mirror, commit: string): Promise<Library> {
  const tree = await openTree(mirror, commit);
  try {
    const [instructions, skills, servers] = await Promise.all([
      readInstructions(tree),
      readSkills(tree),
      readLocalServers(tree),
    ]);
    return { instructions, skills, servers };
  } catch (error) {
    if (!(error instanceof OutputTooLarge)) throw error;
    throw new Failure(
      "bad_settings",
      "The repository's AGENTS.md, CLAUDE.md, their imports or its skills are too large to read. Shorten them, then retry.",
    );
  }
}
