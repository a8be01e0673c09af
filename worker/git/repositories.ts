import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import type { Purpose } from "../../core/github/access.ts";
import { packagePath } from "../../core/package.ts";
import { readArtifact } from "../../core/tasks/artifacts.ts";
import { git, identityEnv } from "./git.ts";
import { Mirror } from "./mirror.ts";
import { Remote } from "./remote.ts";

export interface Repository {
  id: string;
  mirror: Mirror;
  remote: Remote;
}

/** The worker's mirrors, one for each repository. */
export class Repositories {
  private readonly mirrors = new Map<string, Mirror>();

  constructor(private readonly core: Core) {}

  async open({ id, name, kind, cloneUrl }: Row.Repository): Promise<Repository> {
    const { config, github } = this.core;
    const mirror = this.mirrors.get(id) ?? new Mirror(join(config.dataDir, "mirrors", `${id}.git`));
    this.mirrors.set(id, mirror);
    await mirror.ensure();
    const url = kind === "demo" ? await mirror.exclusively(() => demoRepository(config.dataDir)) : cloneUrl;
    const token = async (purpose: Purpose): Promise<string | undefined> =>
      kind === "github" ? github.token(name, purpose) : undefined;
    return { id, mirror, remote: new Remote(mirror, name, url, token) };
  }

  /** Brings a stored result back into a mirror that lacks it: a new one, or another worker's. */
  async restore(
    { mirror, remote }: Repository,
    { id, baseCommit, commit }: Row.Result,
    signal: AbortSignal,
  ): Promise<void> {
    if (!commit || (await mirror.resolve(commit))) return;
    await remote.fetch([baseCommit], signal);
    await mirror.unbundle(commit, readArtifact(this.core.db, id, "bundle"));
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
    env: identityEnv(),
  });
  await rename(staging, path);
  return path;
}
