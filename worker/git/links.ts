// Fetches what a commit only points to: its submodules and its LFS files.
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { MINUTE_MS, withDeadline } from "../../core/deadline.ts";
import { Failure, messageOf } from "../../core/failure.ts";
import { count, shorten } from "../../core/text.ts";
import { distinct, findObject, type LfsFile, lfsFiles, type TreeEntry, totalSize } from "./lfs.ts";
import { MAX_READ_BYTES, type Mirror, SUBMODULE_MODE } from "./mirror.ts";
import type { Repository } from "./repositories.ts";
import { isLocal, needsApproval, type Place, withoutCredentials } from "./submodule-urls.ts";

const MAX_SUBMODULES = 500;
const MAX_LFS_BYTES = 10 * 2 ** 30;
const MAX_WARNINGS = 20;
const SUBMODULE_DEADLINE_MS = 10 * MINUTE_MS;

/** A repository, or one of its submodules. */
export type Source = Pick<Repository, "mirror" | "remote">;

/** `copy` is where a local repository has it checked out. That needs no network, and has unpushed commits. */
type Origin = Place & { copy?: string };

export interface Links {
  /** False where the commit has no submodule and no rule for LFS. */
  any: boolean;
  submodules: { path: string; commit: string; mirror: Mirror }[];
  /** `file` holds the content, if it could be fetched. */
  lfs: (LfsFile & { file: string | undefined })[];
  warnings: string[];
  /** Of every submodule, fetched or not, by path. */
  origins: Map<string, Origin>;
  /** The URLs that could not be fetched without credentials, and on which no admin has decided. */
  undecided: Set<string>;
}

/** `commit` may be an agent's or a fork's, so its submodules come only from where those of `trusted` do. */
export async function fetchLinks(
  repository: Repository,
  commit: string,
  trusted: string,
  signal: AbortSignal,
): Promise<Links> {
  let known: Promise<Links> | undefined;
  const allowed = async (): Promise<Links["origins"]> => {
    known ??= new Walk(repository, signal, undefined, false).from(trusted);
    return (await known).origins;
  };
  return new Walk(repository, signal, commit === trusted ? undefined : allowed, true).from(commit);
}

class Walk {
  private readonly links: Links = {
    any: false,
    submodules: [],
    lfs: [],
    warnings: [],
    origins: new Map(),
    undecided: new Set(),
  };

  constructor(
    private readonly repository: Repository,
    private readonly signal: AbortSignal,
    private readonly allowed: (() => Promise<Links["origins"]>) | undefined,
    private readonly withLfs: boolean,
  ) {}

  async from(commit: string): Promise<Links> {
    await this.visit(this.repository, this.repository.place, commit, "");
    return { ...this.links, warnings: this.links.warnings.slice(0, MAX_WARNINGS) };
  }

  private async visit(source: Source, place: Place, commit: string, prefix: string): Promise<void> {
    const entries = await listEntries(source.mirror, commit);
    if (this.withLfs) await this.addLfs(source, commit, entries, prefix);
    const submodules = entries.filter(({ mode }) => mode === SUBMODULE_MODE);
    if (!submodules.length) return;
    this.links.any = true;
    const urls = await submoduleUrls(source.mirror, commit);
    for (const { path: inner, id } of submodules) {
      const path = prefix + inner;
      try {
        const origin = await this.originOf(path, urls.get(inner), place);
        const fetched = await this.fetch(origin, id);
        this.links.submodules.push({ path, commit: id, mirror: fetched.mirror });
        await this.visit(fetched, origin, id, `${path}/`);
      } catch (error) {
        this.warn(`The submodule ${readable(path)} could not be fetched, so its folder is empty.`, error);
      }
    }
  }

  private async originOf(path: string, url: string | undefined, parent: Place): Promise<Origin> {
    const { origins } = this.links;
    if (origins.size >= MAX_SUBMODULES) throw new Error(`There are more than ${MAX_SUBMODULES} submodules.`);
    if (Buffer.from(readable(path)).toString("latin1") !== path) throw new Error("Its path is not UTF-8.");
    const locate = (): Place => {
      if (!url) throw new Error(".gitmodules gives no URL for it.");
      return this.repository.locate(readable(url), parent);
    };

    const allowed = await this.allowed?.();
    const origin = allowed
      ? (allowed.get(path) ?? [...allowed.values()].find((known) => known.url === locate().url))
      : { ...locate(), copy: checkedOutAt(this.repository.place, readable(path)) };
    if (!origin) throw new Error("Its URL is not in the trusted commit. Merge it into the base branch first.");
    origins.set(path, origin);
    return origin;
  }

  private fetch({ copy, ...place }: Origin, commit: string): Promise<Source> {
    const remotely = (): Promise<Source> => this.fetchAsApproved(place, commit);
    return copy ? this.fetchFrom({ url: copy, access: "own" }, commit).catch(remotely) : remotely();
  }

  private async fetchAsApproved(place: Place, commit: string): Promise<Source> {
    const approved = this.repository.approvals.get(place.url);
    if (approved || !needsApproval(place, this.repository.place)) return this.fetchFrom(place, commit);
    if (approved === false) throw new Error("An admin has chosen that, in Settings → Repositories.");
    try {
      const open = withoutCredentials(place);
      if (open) return await this.fetchFrom(open, commit);
    } catch (error) {
      if (error instanceof Failure && error.code === "commit_not_found") throw error;
    }
    this.links.undecided.add(place.url);
    throw new Error("It needs Drydock's credentials, which no admin has approved for it.");
  }

  private async fetchFrom(place: Place, commit: string): Promise<Source> {
    const tooSlow = (): Failure => new Failure("git_failed", "It took too long.");
    const source = await this.repository.submodule(place);
    await withDeadline(this.signal, SUBMODULE_DEADLINE_MS, tooSlow, (limit) => source.remote.fetchAlone(commit, limit));
    return source;
  }

  private async addLfs(
    { mirror, remote }: Source,
    commit: string,
    entries: TreeEntry[],
    prefix: string,
  ): Promise<void> {
    const files = await lfsFiles(mirror, commit, entries);
    if (!files) return;
    this.links.any = true;
    const missing = (): LfsFile[] => files.filter(({ oid }) => !findObject(mirror, oid));
    let problem: unknown = "The remote does not have the content.";
    try {
      if (totalSize(distinct([...this.links.lfs, ...files])) > MAX_LFS_BYTES)
        throw new Error(`The LFS files are past the limit of ${MAX_LFS_BYTES / 2 ** 30} GB.`);
      if (missing().length) await remote.fetchLfs(commit, this.signal);
    } catch (error) {
      problem = error;
    }
    for (const file of files)
      this.links.lfs.push({ ...file, path: prefix + file.path, file: findObject(mirror, file.oid) });
    const [first, ...others] = missing();
    if (!first) return;
    const named = readable(prefix + first.path) + (others.length ? ` and ${count(others.length, "other file")}` : "");
    this.warn(`Git LFS could not fetch ${named}, so the sandbox has only the pointer.`, problem);
  }

  private warn(what: string, why: unknown): void {
    this.signal.throwIfAborted();
    this.links.warnings.push(shorten(`${what} ${messageOf(why)}`, 1000));
  }
}

/** The user has put such a copy there, so it needs no approval. A commit could have put a symbolic link there. */
function checkedOutAt({ url }: Place, path: string): string | undefined {
  const copy = join(url, path);
  const isCheckedOut = isLocal(url) && existsSync(join(copy, ".git"));
  return isCheckedOut && realpathSync(copy).startsWith(`${realpathSync(url)}/`) ? copy : undefined;
}

async function listEntries(mirror: Mirror, commit: string): Promise<TreeEntry[]> {
  const listing = await mirror.bytes(["ls-tree", "-r", "-z", "--long", commit], { maxBytes: MAX_READ_BYTES });
  return Array.from(
    listing.toString("latin1").matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g),
    ([, mode = "", id = "", size, path = ""]) => ({ mode, id, size: Number(size), path }),
  );
}

/** By path. A `.gitmodules` that is missing or broken gives none. */
async function submoduleUrls(mirror: Mirror, commit: string): Promise<Map<string, string | undefined>> {
  const args = ["config", "--no-includes", "-z", `--blob=${commit}:.gitmodules`, "--list"];
  const listing = await mirror.bytes(args, { maxBytes: MAX_READ_BYTES }).catch(() => Buffer.alloc(0));
  const settings = new Map(
    Array.from(listing.toString("latin1").matchAll(/([^\n\0]*)\n([^\0]*)\0/g), ([, key = "", value = ""]) => [
      key,
      value,
    ]),
  );
  const paths = [...settings].filter(([key]) => /^submodule\..+\.path$/.test(key));
  return new Map(paths.map(([key, path]) => [path, settings.get(key.replace(/path$/, "url"))]));
}

function readable(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}
