export interface Entry {
  mode: string;
  id: string;
}

/** `before` or `after` is missing where the path does not exist. The path is bytes, held as Latin-1. */
export interface Change {
  path: string;
  before?: Entry;
  after?: Entry;
}

/** A rename is a deletion and an addition. */
export async function changesBetween(
  git: (args: string[]) => Promise<Buffer | string>,
  from: string,
  to: string,
): Promise<Change[]> {
  const listing = await git(["diff-tree", "-r", "-z", "--no-renames", from, to]);
  const text = typeof listing === "string" ? listing : listing.toString("latin1");
  const entry = (mode = "", id = ""): Entry | undefined => (mode === "000000" ? undefined : { mode, id });
  return Array.from(
    text.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g),
    ([, oldMode, newMode, oldId, newId, path = ""]) => ({
      path,
      before: entry(oldMode, oldId),
      after: entry(newMode, newId),
    }),
  );
}

/** The path as people see it. */
export function readable(path: string): string {
  return Buffer.from(path, "latin1").toString();
}

/** Has `update-index -z --index-info` give each path its `after`. */
export function indexInfo(changes: Change[]): string {
  return changes.map(({ path, after }) => `${after?.mode ?? 0} ${after?.id ?? "0".repeat(40)}\t${path}\0`).join("");
}
