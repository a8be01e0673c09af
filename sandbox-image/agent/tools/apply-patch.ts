import { randomUUID } from "node:crypto";
import * as z from "zod/mini";
import { type FilePatch, parsePatch } from "../../../protocol/patch.ts";
import { applyChunks } from "./editing/apply-chunks.ts";
import { inStyleOf } from "./editing/replace-text.ts";
import { missingFolders, moveFile, readFile, readIfThere, removeFile, removeFolders, writeFile } from "./files.ts";
import { defineTool } from "./tool.ts";

export const applyPatch = defineTool({
  description: `Edits files, all or none. Give each chunk enough context to be unique.
*** Begin Patch
*** Add File: path
+line
*** Delete File: path
*** Update File: path
*** Move to: path (optional)
@@ a line above (optional)
 context
-old
+new
*** End Patch`,
  input: z.strictObject({ patch: z.string() }),
  effect: "edits",

  async run({ patch }) {
    const files = parsePatch(patch);
    const change: Change = { undo: [], bin: [] };
    const done: string[] = [];
    try {
      for (const file of files) done.push(await patchFile(file, change));
    } catch (error) {
      const cause = `because of ${files[done.length]?.path}. ${(error as Error).message}`;
      const stuck: string[] = [];
      for (const step of change.undo.reverse()) await step().catch(({ message }: Error) => stuck.push(message));
      if (!stuck.length) throw new Error(`No file was changed, ${cause}`);
      throw new Error(
        `The patch failed ${cause}\nNot all of it could be undone, so check git status.\n${stuck.join("\n")}`,
      );
    }
    for (const path of change.bin) await removeFile(path);
    return done.join("\n");
  },
});

interface Change {
  undo: (() => Promise<void>)[];
  /** Where deleted files wait until the whole patch is through. */
  bin: string[];
}

async function patchFile(file: FilePatch, { undo, bin }: Change): Promise<string> {
  const { path } = file;
  const noteFoldersFor = async (newFile: string): Promise<void> => {
    const folders = await missingFolders(newFile);
    if (folders.length) undo.push(() => removeFolders(folders));
  };
  const move = async (to: string): Promise<void> => {
    await moveFile(path, to);
    undo.push(() => moveFile(to, path));
  };
  const replace = (before: Buffer | undefined, after: Buffer | string): Promise<void> => {
    // A write that fails may have changed the file, or not.
    undo.push(async () => {
      const now = await readIfThere(path);
      if (now && !before?.equals(now)) await (before ? writeFile(path, before) : removeFile(path));
    });
    return writeFile(path, after);
  };

  if (file.kind === "add") {
    const before = await readIfThere(path);
    if (!before) await noteFoldersFor(path);
    await replace(before, before ? inStyleOf(before, file.content) : file.content);
    return `Wrote ${path}.`;
  }
  if (file.kind === "delete") {
    const place = `/tmp/deleted-${randomUUID()}`;
    bin.push(place);
    await move(place);
    return `Deleted ${path}.`;
  }
  if (file.chunks.length) {
    const before = await readFile(path);
    await replace(before, applyChunks(before, file.chunks));
  }
  if (!file.moveTo || file.moveTo === path) return `Edited ${path}.`;
  await noteFoldersFor(file.moveTo);
  await move(file.moveTo);
  return `Moved ${path} to ${file.moveTo}.`;
}
