import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Tag } from "../../protocol/channel.ts";
import { changesBetween } from "../../protocol/tree-changes.ts";
import { type GitOptions, git, gitBytes, gitOrNothing, identityEnv, streamGit } from "./git.ts";

export const MAX_READ_BYTES = 128 << 20;

const FULL_ID = /^[0-9a-f]{40}$/;
export const SUBMODULE_MODE = "160000";

export interface PathChange {
  path: string;
  comesOrGoes: boolean;
  isSubmodule: boolean;
}

interface PackScope {
  known?: string;
  tags?: Tag[];
  /** Commits whose parents are left out. */
  cut?: string[];
}

/** A bare copy of one repository that only the worker writes. It is a cache: all of it can be fetched or restored. */
export class Mirror {
  /** Fetches take turns, since each locks the refs. */
  readonly exclusively = pLimit(1);
  private readonly knownChanges = new LRUCache<string, PathChange[]>({
    maxSize: 20_000,
    sizeCalculation: ({ length }) => length + 20,
  });

  /** Starting git costs more than most of what it is asked. Entries expire, since git prunes what no ref keeps. */
  private readonly resolved = new LRUCache<string, string>({ max: 10_000, ttl: 3_600_000 });

  constructor(readonly path: string) {}

  async ensure(): Promise<void> {
    if (existsSync(this.path)) return;
    await this.exclusively(async () => {
      if (existsSync(this.path)) return;
      this.resolved.clear();
      const staging = `${this.path}.new`;
      await rm(staging, { recursive: true, force: true });
      await git(dirname(dirname(this.path)), ["init", "--quiet", "--bare", "--template=", staging]);
      await rename(staging, this.path);
    });
  }

  git(args: string[], options?: GitOptions): Promise<string> {
    return git(this.path, args, options);
  }

  bytes(args: string[], options?: GitOptions): Promise<Buffer> {
    return gitBytes(this.path, args, options);
  }

  /** The id of a commit or tree that the mirror holds. */
  async resolve(revision: string, type: "commit" | "tree" = "commit"): Promise<string | undefined> {
    const name = `${revision}^{${type}}`;
    const id =
      this.resolved.get(name) ??
      (await gitOrNothing(this.path, ["rev-parse", "--quiet", "--verify", "--end-of-options", name]));
    if (id && FULL_ID.test(revision) && !this.resolved.has(name)) this.resolved.set(name, id);
    return id;
  }

  async mergeBase(one: string, other: string): Promise<string | undefined> {
    return one === other ? one : gitOrNothing(this.path, ["merge-base", one, other]);
  }

  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    return (await this.mergeBase(ancestor, descendant)) === ancestor;
  }

  commitTree(tree: string, parents: string[], message: string): Promise<string> {
    return this.git(["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])], {
      input: `${message}\n`,
      env: identityEnv(),
    });
  }

  /** The history of `commit` as far as `cut`, less what `known` already has. No other task's work is reachable from it. */
  pack(commit: string, { known, tags = [], cut = [] }: PackScope): AsyncGenerator<Buffer> {
    const lines = [...cut.map((id) => `--shallow ${id}`), commit, ...tags.map(({ id }) => id)];
    const args = ["pack-objects", "--revs", "--stdout", "--quiet", "--delta-base-offset"];
    return streamGit(this.path, known ? [...args, "--thin"] : args, {
      input: `${[...lines, ...(known ? [`^${known}`] : [])].join("\n")}\n`,
    });
  }

  async listFiles(commit: string): Promise<{ path: string; id: string }[]> {
    const listing = await this.git(["ls-tree", "-r", "-z", commit], { maxBytes: MAX_READ_BYTES });
    return Array.from(listing.matchAll(/\d+ \w+ (\w+)\t([^\0]*)\0/g), ([, id = "", path = ""]) => ({ path, id }));
  }

  /** Reads those of the files that exist, and follows symbolic links that stay inside the commit. */
  readFiles(commit: string, wanted: string[]): Promise<Map<string, Buffer>> {
    return this.readBlobs(
      wanted.filter((path) => !/[\r\n]/.test(path)),
      `${commit}:`,
    );
  }

  async readBlobs(names: string[], prefix = ""): Promise<Map<string, Buffer>> {
    const files = new Map<string, Buffer>();
    if (!names.length) return files;
    const input = names.map((name) => `${prefix}${name}\n`).join("");
    let rest = await this.bytes(["cat-file", "--batch", "--follow-symlinks"], { input, maxBytes: MAX_READ_BYTES });
    for (const name of names) {
      const start = rest.indexOf("\n") + 1;
      const [, type, size] = /(\w+) (\d+)\n$/.exec(rest.toString("latin1", 0, start)) ?? [];
      const content = rest.subarray(start, start + Number(size ?? 0));
      rest = rest.subarray(size ? start + content.length + 1 : start);
      if (type === "blob") files.set(name, content);
    }
    return files;
  }

  /** What differs between two commits, if the mirror has both. Paths are bytes, held as Latin-1. */
  async changes(from: string, to: string): Promise<PathChange[]> {
    const known = from === to ? [] : this.knownChanges.get(from + to);
    if (known) return known;
    const git = (args: string[]): Promise<Buffer> => this.bytes(args, { maxBytes: MAX_READ_BYTES });
    const changes = (await changesBetween(git, from, to)).map(({ path, before, after }) => ({
      path,
      comesOrGoes: !before || !after,
      isSubmodule: [before?.mode, after?.mode].includes(SUBMODULE_MODE),
    }));
    this.knownChanges.set(from + to, changes);
    return changes;
  }

  async tagsIn(commit: string, cut: string[] = []): Promise<Tag[]> {
    const lines = await this.git([
      "for-each-ref",
      `--merged=${commit}`,
      ...cut.map((id) => `--no-merged=${id}`),
      "--format=%(objectname) %(refname)",
      "refs/tags",
    ]);
    return Array.from(lines.matchAll(/^(\w+) (.+)$/gm), ([, id = "", name = ""]) => ({ name, id }));
  }

  async shallowCommits(): Promise<string[]> {
    const path = join(this.path, "shallow");
    return existsSync(path) ? (await readFile(path, "utf8")).split("\n").filter(Boolean) : [];
  }

  /** Keeps `commit` in the mirror, and returns a bundle of all that it adds to `base`. */
  async bundle(base: string, commit: string, maxBytes: number): Promise<Buffer> {
    const ref = await this.keep(commit);
    return this.bytes(["bundle", "create", "--quiet", "-", ref, `^${base}`], { maxBytes });
  }

  async unbundle(commit: string, bundle: AsyncIterable<Uint8Array>): Promise<void> {
    // Git 2.39 cannot read a bundle from stdin.
    const file = join(this.path, `${randomUUID()}.bundle`);
    try {
      await writeFile(file, bundle);
      await this.git(["bundle", "unbundle", file]);
    } finally {
      await rm(file, { force: true });
    }
    await this.keep(commit);
  }

  private async keep(commit: string): Promise<string> {
    const ref = `refs/drydock/results/${commit}`;
    // Attempts that make the same commit in the same second meet here.
    await this.git(["-c", "core.filesRefLockTimeout=10000", "update-ref", ref, commit]);
    this.resolved.set(`${commit}^{commit}`, commit);
    return ref;
  }
}
