export interface TreeRow<File> {
  /** A folder's ends in a slash. */
  path: string;
  name: string;
  depth: number;
  file?: File;
}

interface Folder<File> {
  entries: Map<string, Folder<File>>;
  file?: File;
}

/** The visible rows of a tree, in the files' own order. A folder that holds only another shares its row. */
export function treeRows<File extends { path: string }>(files: File[], closed: readonly string[]): TreeRow<File>[] {
  const root: Folder<File> = { entries: new Map() };
  for (const file of files) {
    let folder = root;
    for (const name of file.path.split(/(?<=\/)/)) {
      const next = folder.entries.get(name) ?? { entries: new Map() };
      folder.entries.set(name, next);
      folder = next;
    }
    folder.file = file;
  }

  const rows: TreeRow<File>[] = [];
  function visit(name: string, { entries, file }: Folder<File>, above: string, depth: number): void {
    const [only] = entries.size === 1 ? entries : [];
    if (only && !only[1].file) {
      visit(name + only[0], only[1], above, depth);
      return;
    }
    const path = above + name;
    rows.push({ path, name: name.replace(/\/$/, ""), depth, file });
    if (!closed.includes(path)) for (const [inner, entry] of entries) visit(inner, entry, path, depth + 1);
  }
  for (const [name, entry] of root.entries) visit(name, entry, "", 0);
  return rows;
}
