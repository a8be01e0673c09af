import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import { packagePath } from "../../core/package.ts";
import { type Approvals, approvalsOf } from "../../core/people/submodules.ts";
import { sha256 } from "../../core/secrets.ts";
import { readArtifact } from "../../core/tasks/artifacts.ts";
import { git, identityEnv } from "./git.ts";
import { hasResultObject, keepResultObject } from "./lfs.ts";
import type { Source } from "./links.ts";
import { Mirror } from "./mirror.ts";
import { MirrorShelf } from "./mirror-shelf.ts";
import { Remote } from "./remote.ts";
import { locate, type Place } from "./submodule-urls.ts";

const DEMO_DATE = "2026-01-01T00:00:00Z";

export interface Repository {
  id: string;
  mirror: Mirror;
  remote: Remote;
  place: Place;
  approvals: Approvals;
  /** Where a URL in the `.gitmodules` of `parent` leads. */
  locate(url: string, parent: Place): Place;
  submodule(place: Place): Promise<Source>;
}

/** The worker's mirrors, one for each repository. */
export class Repositories {
  private readonly mirrors = new Map<string, Mirror>();

  readonly shelf: MirrorShelf;

  constructor(private readonly core: Core) {
    this.shelf = new MirrorShelf(join(core.config.dataDir, "mirrors"));
  }

  /** A mere `look` does not keep the mirror from being removed for its age. */
  async open(row: Row.Repository, purpose: "work" | "look" = "work"): Promise<Repository> {
    const { id, name, kind, cloneUrl } = row;
    const { config, github } = this.core;
    if (purpose === "work") this.shelf.noteUse(id);
    const mirror = await this.mirrorAt(this.shelf.pathOf(id));
    const url = kind === "demo" ? await mirror.exclusively(() => demoRepository(config.dataDir)) : cloneUrl;
    const place: Place = { url, name, access: kind === "github" ? "github" : "own" };
    return {
      id,
      mirror,
      place,
      approvals: approvalsOf(row),
      remote: new Remote(mirror, place, github, config),
      locate: (written, parent) => locate(written, parent, place, github.webUrl),
      submodule: async (inner) => {
        // Not shared between repositories, since one may read what another may not.
        const key = sha256(`${inner.access} ${inner.url}`);
        const own = await this.mirrorAt(join(mirror.path, "submodules", `${key}.git`));
        return { mirror: own, remote: new Remote(own, inner, github, config) };
      },
    };
  }

  /** Brings a stored result back into a mirror that lacks it: a new one, or another worker's. */
  async restore({ mirror, remote }: Repository, result: Row.Result, signal: AbortSignal): Promise<void> {
    const { id, baseCommit, commit, lfsIds, lfsSizes } = result;
    let offset = 0;
    for (const [index, oid] of lfsIds.entries()) {
      const length = lfsSizes[index] ?? 0;
      if (!hasResultObject(mirror, oid))
        await keepResultObject(mirror, oid, await buffer(readArtifact(this.core.db, id, "lfs", { offset, length })));
      offset += length;
    }
    if (!commit || (await mirror.resolve(commit))) return;
    await remote.fetch([baseCommit], signal);
    await mirror.unbundle(commit, readArtifact(this.core.db, id, "bundle"));
  }

  private async mirrorAt(path: string): Promise<Mirror> {
    const mirror = this.mirrors.get(path) ?? new Mirror(path);
    this.mirrors.set(path, mirror);
    await mirror.ensure();
    return mirror;
  }
}

/** Makes the bundled sample into a real repository, to which the demo's branches are pushed. */
async function demoRepository(dataDir: string): Promise<string> {
  const path = join(dataDir, "demo.git");
  if (existsSync(path)) return path;
  const staging = `${path}.new`;
  await rm(staging, { recursive: true, force: true });
  await git(dataDir, ["init", "--quiet", "--bare", "--initial-branch=main", staging]);
  const onSample = [`--git-dir=${staging}`, "--work-tree=."];
  await git(packagePath("demo", "repository"), [...onSample, "add", "--all"]);
  await git(packagePath("demo", "repository"), [...onSample, "commit", "--message=Add the sample library"], {
    // With a fixed date, every worker makes the same commit.
    env: { ...identityEnv(), GIT_AUTHOR_DATE: DEMO_DATE, GIT_COMMITTER_DATE: DEMO_DATE },
  });
  await rename(staging, path);
  return path;
}
