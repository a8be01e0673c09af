import { pathToFileURL } from "node:url";
import { Failure } from "../../core/failure.ts";
import type { GitHubAccess } from "../../core/github/access.ts";
import { GitError, HOST_ENV } from "./git.ts";
import { LFS_FOLDER } from "./lfs.ts";
import type { Mirror } from "./mirror.ts";
import { ANONYMOUS_ENV, type PublicPolicy, publicOnly } from "./public-only.ts";
import { isLocal, type Place } from "./submodule-urls.ts";

export interface RemoteRefs {
  defaultBranch: string | undefined;
  /** Commits by full ref name. */
  commits: Map<string, string>;
}

type Action = "read" | "push to";

const ALL_BRANCHES_AND_TAGS = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
/** Git's own number for it. */
const WHOLE_HISTORY = 2 ** 31 - 1;

const NOT_FOUND = /not found|does not appear to be a git repository|does not exist|not exported/i;
const DENIED =
  /authentication failed|could not read (username|password)|permission.*denied|host key|error: 40[13]|access denied|not granted/i;

/** Where a repository really lives. Its place says which credentials git gets there, if any. */
export class Remote {
  private readonly url: string;
  private readonly name: string;
  private readonly access: Place["access"];

  constructor(
    private readonly mirror: Mirror,
    { url, access, name = url }: Place,
    private readonly github: Pick<GitHubAccess, "token">,
    /** For a host that no admin named. */
    private readonly policy: PublicPolicy,
  ) {
    this.url = url;
    this.name = name;
    this.access = access;
  }

  async list(refs: string[], signal: AbortSignal): Promise<RemoteRefs> {
    const patterns = refs.flatMap((ref) => [ref, `${ref}^{}`]);
    const lines = await this.run("read", ["ls-remote", "--symref", "--", this.url, "HEAD", ...patterns], signal);
    // The line for what a tag points at comes after the tag's own, and so replaces it.
    const commits = new Map(Array.from(lines.matchAll(/^(\w+)\t([^^\n]+)/gm), ([, id = "", ref = ""]) => [ref, id]));
    return { defaultBranch: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(lines)?.[1], commits };
  }

  /** Fetches, unless the mirror already holds all of `commits`. */
  async fetch(commits: string[], signal: AbortSignal, refspecs = ALL_BRANCHES_AND_TAGS, depth?: number): Promise<void> {
    const holdsAll = async (): Promise<boolean> =>
      (await Promise.all([...new Set(commits)].map((commit) => this.mirror.resolve(commit)))).every(Boolean);
    if (await holdsAll()) return;
    await this.mirror.exclusively(async () => {
      if (await holdsAll()) return;
      // Kept as one pack, a fetch arrives whole or not at all, so a commit that is there has its history.
      const fetch = [
        "-c",
        "fetch.unpackLimit=1",
        "fetch",
        "--quiet",
        "--prune",
        depth ? `--depth=${depth}` : "--update-shallow",
        "--no-recurse-submodules",
      ];
      await this.run("read", [...fetch, "--", this.url, ...refspecs], signal);
    });
  }

  /** Gets a pull request's head as it was when the work was asked for. A fork's branch is never fetched by its name. */
  async fetchPull(number: number, commit: string, signal: AbortSignal): Promise<void> {
    await this.fetch([commit], signal, [`+refs/pull/${number}/head:refs/drydock/pulls/${number}`]);
    if (await this.mirror.resolve(commit)) return;
    throw new Failure(
      "pull_rewritten",
      `Pull request #${number} was force-pushed after the request. Read it again, then ask again.`,
    );
  }

  /** Gets one commit without its history, or with all of it from a server that gives out only branches and tags. */
  async fetchAlone(commit: string, signal: AbortSignal): Promise<void> {
    await this.fetch([commit], signal, [`${commit}:refs/drydock/pinned/${commit}`], 1).catch((error: Error) => {
      if (!/unadvertised object|not our ref/.test(error.message)) throw error;
      return this.fetch([commit], signal, ALL_BRANCHES_AND_TAGS, WHOLE_HISTORY);
    });
    if (!(await this.mirror.resolve(commit)))
      throw new Failure("commit_not_found", `${this.name} has no commit ${commit}. Push it there.`);
  }

  fetchLfs(commit: string, signal: AbortSignal): Promise<void> {
    return this.mirror.exclusively(() =>
      this.lfs("read", ["fetch", "--include=", "--exclude=", "origin", commit], signal),
    );
  }

  async pushLfs(oids: string[], signal: AbortSignal): Promise<void> {
    if (oids.length) await this.lfs("push to", ["push", "--object-id", "origin", ...oids], signal);
  }

  /** Sets `branch` to `commit` if it is still at `expected`, and says whether it was. */
  async push(commit: string, branch: string, expected: string | undefined, signal: AbortSignal): Promise<boolean> {
    const ref = `refs/heads/${branch}`;
    const args = [
      "push",
      "--no-verify",
      "--no-follow-tags",
      "--no-signed",
      "--recurse-submodules=no",
      `--force-with-lease=${ref}:${expected ?? ""}`,
    ];
    // A local repository may be set to update its working tree on a push.
    if (isLocal(this.url)) args.push("--receive-pack=git -c receive.denyCurrentBranch=refuse receive-pack");
    try {
      await this.run("push to", [...args, "--", this.url, `${commit}:${ref}`], signal);
      return true;
    } catch (error) {
      if ((await this.list([ref], signal)).commits.get(ref) !== expected) return false;
      throw error;
    }
  }

  private async lfs(action: Action, args: string[], signal: AbortSignal): Promise<void> {
    // git-lfs passes by any proxy for loopback addresses, and follows whatever links a server gives it.
    if (this.access === "public")
      throw new Failure("repository_denied", "LFS files come only from GitHub and from the repository's own host.");
    // In a bare repository git-lfs obeys the `.lfsconfig` of HEAD, so HEAD must lead nowhere.
    await this.mirror.git(["-c", "core.filesRefLockTimeout=10000", "symbolic-ref", "HEAD", "refs/drydock/none"]);
    const url = this.url.startsWith("/") ? pathToFileURL(this.url).href : this.url;
    // A server may refuse the content type that git-lfs guesses, and git-lfs then ends as if it had uploaded.
    const settings = [
      `remote.origin.url=${url}`,
      `lfs.storage=${LFS_FOLDER}`,
      "lfs.contenttype=false",
      "lfs.locksverify=false",
    ];
    await this.run(action, [...settings.flatMap((setting) => ["-c", setting]), "lfs", ...args], signal);
  }

  private async run(action: Action, args: string[], signal: AbortSignal): Promise<string> {
    const git = (env: NodeJS.ProcessEnv): Promise<string> =>
      this.mirror.git(["--git-dir=.", "-c", "core.hooksPath=/dev/null", ...args], { env, signal });
    try {
      if (this.access === "public") return await publicOnly(this.policy, git);
      if (this.access === "anonymous") return await git(ANONYMOUS_ENV);
      return await git({
        ...HOST_ENV,
        ...(await this.credentials(action)),
        GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
      });
    } catch (error) {
      throw error instanceof GitError ? this.explain(action, error.message) : error;
    }
  }

  /** Given through the environment, for one command: never in a file or in the process list. */
  private async credentials(action: Action): Promise<NodeJS.ProcessEnv> {
    const purpose = action === "read" ? "fetch" : "publish";
    const token = this.access === "github" && (await this.github.token(this.name, purpose));
    if (!token) return {};
    return {
      GIT_CONFIG_COUNT: "2",
      GIT_CONFIG_KEY_0: `http.${this.url}.extraHeader`,
      GIT_CONFIG_VALUE_0: `Authorization: Basic ${btoa(`x-access-token:${token}`)}`,
      GIT_CONFIG_KEY_1: "credential.helper",
      GIT_CONFIG_VALUE_1: "",
    };
  }

  private explain(action: string, complaint: string): Failure {
    const said = `git said:\n${complaint}`;
    if (/refusing to allow .* workflow/.test(complaint)) {
      return new Failure(
        "workflows_permission",
        `The result changes a workflow, which needs the Workflows permission (the workflow scope of a classic token). Grant it, then retry. ${said}`,
      );
    }
    if (DENIED.test(complaint)) {
      return new Failure(
        "repository_denied",
        `Drydock may not ${action} ${this.name}. Check the GitHub token, SSH agent or credential helper, then retry. ${said}`,
      );
    }
    if (NOT_FOUND.test(complaint)) {
      return new Failure(
        "repository_not_found",
        `The repository ${this.name} was not found. Check its name or path. ${said}`,
      );
    }
    return new Failure("git_failed", `Could not ${action} ${this.name}. Mend the cause, then retry. ${said}`);
  }
}
