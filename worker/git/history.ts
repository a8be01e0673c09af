import type { Mirror } from "./mirror.ts";

const WHOLE_HISTORY_BYTES = 200 << 20;
const RECENT_HISTORY_BYTES = 50 << 20;
const DEPTHS = [10, 30, 100, 300, 1000, 3000];

/**
 * The commits at which a sandbox's history stops, if all of it is too large to copy into a snapshot.
 * As many recent commits are kept as fit in a budget, on top of the files themselves.
 */
export async function cutHistory(
  mirror: Mirror,
  commit: string,
  { whole = WHOLE_HISTORY_BYTES, recent = RECENT_HISTORY_BYTES } = {},
): Promise<string[]> {
  const [, packedKiB = 0] = /size-pack: (\d+)/.exec(await mirror.git(["count-objects", "-v"])) ?? [];
  if (Number(packedKiB) * 1024 <= whole) return [];

  const sizeAt = async (depth: number): Promise<number> =>
    Number(await mirror.git(["rev-list", "--objects", "--disk-usage", `--max-count=${depth}`, commit]));
  const budget = (await sizeAt(1)) + recent;
  let kept = 1;
  for (const depth of DEPTHS) {
    if ((await sizeAt(depth)) > budget) break;
    kept = depth;
  }
  const commits = await mirror.git(["rev-list", "--boundary", `--max-count=${kept}`, commit]);
  return Array.from(commits.matchAll(/^-(\w+)/gm), ([, id = ""]) => id);
}
