import { type Bytes, git, nulTerminated } from "./git.ts";

/** Which of these paths `.gitattributes` hands to Git LFS. */
export async function storedInLfs(paths: Bytes[]): Promise<Set<Bytes>> {
  if (!paths.length) return new Set();
  const answers = await git(["check-attr", "-z", "--stdin", "filter"], { input: nulTerminated(paths) });
  const filters = Array.from(answers.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g));
  return new Set(filters.filter(([, , filter]) => filter === "lfs").map(([, path = ""]) => path));
}
