// The user's own clone, in which the command runs.
import { execFile } from "node:child_process";
import { devNull } from "node:os";
import { Failure } from "../../core/failure.ts";

interface GitOptions {
  encoding?: "utf8" | "latin1";
  /** Takes the output also with exit code 1, by which git reports a conflict. */
  mayConflict?: boolean;
}

const MAX_OUTPUT_BYTES = 256 << 20;

export class Clone {
  private constructor(readonly root: string) {}

  static async around(folder: string, remedy: string): Promise<Clone> {
    const root = await new Clone(folder).git(["rev-parse", "--show-toplevel"]).catch((error: Failure) => {
      throw new Failure("no_clone", `This folder is not in a git clone. ${remedy}\n${error.message}`);
    });
    return new Clone(root);
  }

  /** With no hooks. Many projects keep theirs among the files that an agent can change. */
  git(args: string[], { encoding = "utf8", mayConflict }: GitOptions = {}): Promise<string> {
    const options = { cwd: this.root, encoding, maxBuffer: MAX_OUTPUT_BYTES };
    return new Promise((resolve, reject) => {
      execFile("git", ["-c", `core.hooksPath=${devNull}`, ...args], options, (error, stdout, stderr) => {
        if (error && !(mayConflict && error.code === 1 && stdout.split("\0")[1]))
          reject(new Failure("git_failed", stderr.trim() || error.message));
        else resolve(stdout.replace(/\n$/, ""));
      });
    });
  }

  /** For a command that ends each path with NUL. Paths are bytes, so they are held as Latin-1. */
  async paths(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.git(args, { ...options, encoding: "latin1" })).split("\0").filter(Boolean);
  }

  /** For a question to which git answers no by failing. */
  ask(...args: string[]): Promise<string | undefined> {
    return this.git(args).catch(() => undefined);
  }

  commitOf(name: string): Promise<string | undefined> {
    return this.ask("rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`);
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await this.ask("merge-base", "--is-ancestor", older, newer)) !== undefined;
  }

  async branch(): Promise<string | undefined> {
    return (await this.git(["branch", "--show-current"])) || undefined;
  }

  /** The current branch's remote first, then origin, then the others. */
  async remotes(): Promise<string[]> {
    const [names, branch] = await Promise.all([this.git(["remote"]), this.branch()]);
    const all = names.split("\n").filter(Boolean);
    const tracked = branch && (await this.ask("config", `branch.${branch}.remote`));
    return [...new Set([tracked ?? "", "origin", ...all])].filter((name) => all.includes(name));
  }

  differences(from: string, to: string): Promise<string[]> {
    return this.paths(["diff-tree", "-r", "-z", "--name-only", from, to]);
  }

  /** What differs from HEAD or is untracked. A folder's path ends in a slash. */
  async changes(...options: string[]): Promise<{ path: string; isStaged: boolean }[]> {
    const args = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", ...options];
    return (await this.paths(args)).map((entry) => ({ path: entry.slice("XY ".length), isStaged: entry[1] === " " }));
  }
}

export function readable(path: string): string {
  return Buffer.from(path, "latin1").toString();
}

export function somePaths(paths: string[], most: number): string {
  const named = paths.slice(0, most).map(readable);
  return named.join(", ") + (paths.length > most ? ` and ${(paths.length - most).toLocaleString("en")} more` : "");
}
