import { randomUUID } from "node:crypto";
import * as z from "zod/mini";
import { type FilePatch, parsePatch } from "../../../protocol/patch.ts";
import { writeAsUser } from "../process/user.ts";
import { applyChunks } from "./editing/apply-chunks.ts";
import { inStyleOf, replaceText } from "./editing/replace-text.ts";
import { moveFile, readFile, readIfThere, removeFile } from "./files.ts";
import { defineTool, Path } from "./tool.ts";

export const write = defineTool({
  description: "Creates a file and its folders, or replaces all of its content.",
  input: z.strictObject({ path: Path, content: z.string() }),
  effect: "edits",

  async run({ path, content }) {
    const before = await readIfThere(path);
    await writeFile(path, before ? inStyleOf(before, content) : content);
    return `Wrote ${path}.`;
  },
});

export const edit = defineTool({
  description: "Replaces old_text, which must occur exactly once in the file unless replace_all is set, with new_text.",
  input: z.strictObject({
    path: Path,
    old_text: z.string(),
    new_text: z.string(),
    replace_all: z.optional(z.boolean()),
  }),
  effect: "edits",

  async run({ path, old_text, new_text, replace_all = false }) {
    const { content, replaced, loosely } = replaceText(await readFile(path), old_text, new_text, replace_all);
    await writeFile(path, content);
    if (loosely) return `Edited ${path}. Its spacing or punctuation differed from old_text, and was kept.`;
    return `Edited ${path}${replaced > 1 ? ` in ${replaced} places` : ""}.`;
  },
});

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
      return done.join("\n");
    } catch (error) {
      // The step that failed may have changed nothing, and then undoing it fails in the same way.
      for (const step of change.undo.reverse()) await step().catch(() => {});
      throw new Error(`No file was changed, because of ${files[done.length]?.path}. ${(error as Error).message}`);
    } finally {
      for (const path of change.bin) await removeFile(path);
    }
  },
});

interface Change {
  undo: (() => Promise<void>)[];
  /** Where deleted files wait until the whole patch is through. */
  bin: string[];
}

async function patchFile(file: FilePatch, { undo, bin }: Change): Promise<string> {
  const { path } = file;
  const move = async (to: string): Promise<void> => {
    await moveFile(path, to);
    undo.push(() => moveFile(to, path));
  };
  const replace = (before: Buffer | undefined, after: Buffer | string): Promise<void> => {
    undo.push(() => (before ? writeFile(path, before) : removeFile(path)));
    return writeFile(path, after);
  };

  if (file.kind === "add") {
    const before = await readIfThere(path);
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
  await move(file.moveTo);
  return `Moved ${path} to ${file.moveTo}.`;
}

function writeFile(path: string, content: Buffer | string): Promise<void> {
  return writeAsUser(path, content).catch(({ message }: Error) => {
    throw new Error(`${path} could not be written. Check its folders and permissions with the shell.\n${message}`);
  });
}
