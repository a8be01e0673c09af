import { execFileSync } from "node:child_process";
import { devNull } from "node:os";
import { removeFolder, temporaryFolder } from "./folders.ts";

/** Contents by path. A file that starts with `#!` is executable. */
export type Files = Record<string, string | Buffer>;

/** As `Files`, but null deletes. */
export type Changes = Record<string, string | Buffer | null>;

export interface RepoOptions {
  branch?: string;
  bare?: boolean;
}

export interface CommitOptions {
  /** Default: the repository's first branch. A branch that does not exist yet starts from that one. */
  branch?: string;
  message?: string;
  author?: string;
}

/** Keeps out the user's configuration, and the `GIT_*` variables of a hook that runs the tests. */
export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
  GIT_AUTHOR_NAME: "maintainer",
  GIT_AUTHOR_EMAIL: "maintainer@example.com",
  GIT_COMMITTER_NAME: "maintainer",
  GIT_COMMITTER_EMAIL: "maintainer@example.com",
};

export type Repo = ReturnType<typeof createRepo>;

/**
 * A real repository in a temporary folder, with `files` as its first commit.
 * Its methods block, so `git` cannot reach a server that runs in this process.
 */
export function createRepo(files: Files, { branch: firstBranch = "main", bare = true }: RepoOptions = {}) {
  const path = temporaryFolder("repo");

  const run = (args: string[], input?: Buffer) =>
    execFileSync("git", args, { cwd: path, env: GIT_ENV, input, stdio: "pipe", maxBuffer: 2 ** 30 });
  const git = (...args: string[]) => run(args).toString().trim();
  const head = (ref = "HEAD") => git("rev-parse", "--verify", `${ref}^{commit}`);
  const read = (ref: string, file: string): Buffer => run(["cat-file", "blob", `${ref}:${file}`]);

  /** The commit at the tip of each branch. */
  function branches(): Map<string, string> {
    const lines = git("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads").split("\n");
    return new Map(lines.filter(Boolean).map((line) => line.split(" ") as [string, string]));
  }

  function commit(changes: Changes, options: CommitOptions = {}): string {
    const { branch = firstBranch, message = "Change files", author = "maintainer" } = options;
    const tips = branches();
    const parent = tips.get(branch) ?? tips.get(firstBranch);
    const stream = [
      `commit refs/heads/${branch}\nmark :1\ncommitter ${author} <${author}@example.com> now\n`,
      ...data(`${message}\n`),
      parent ? `from ${parent}\n` : "",
      ...Object.entries(changes).flatMap(([file, content]) => fileCommand(file, content)),
      "get-mark :1\n",
    ];
    const input = Buffer.concat(stream.map((part) => Buffer.from(part)));
    const sha = run(["fast-import", "--quiet", "--date-format=now"], input).toString().trim();
    if (!bare && git("branch", "--show-current") === branch) git("read-tree", "-mu", "HEAD");
    return sha;
  }

  /** Every file at `ref`, as text. */
  function filesAt(ref = "HEAD"): Record<string, string> {
    const entries = run(["ls-tree", "-rz", ref]).toString();
    const blobs = [...entries.matchAll(/\d+ blob \w+\t([^\0]+)\0/g)].map(([, file]) => String(file));
    return Object.fromEntries(blobs.map((file) => [file, read(ref, file).toString()]));
  }

  git("init", "--quiet", "--template=", `--initial-branch=${firstBranch}`, ...(bare ? ["--bare"] : []));
  commit(files, { message: "Start the project" });
  return { path, git, commit, head, read, branches, files: filesAt, remove: () => removeFolder(path) };
}

// `git fast-import` writes a commit of any size in one process, and needs no working tree.
function fileCommand(file: string, content: string | Buffer | null): (string | Buffer)[] {
  const quoted = JSON.stringify(file);
  if (content === null) return [`D ${quoted}\n`];
  const mode = content.slice(0, 2).toString() === "#!" ? "100755" : "100644";
  return [`M ${mode} inline ${quoted}\n`, ...data(content)];
}

function data(content: string | Buffer): (string | Buffer)[] {
  return [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
}
