import * as z from "zod/mini";
import { inStyleOf, replaceText } from "./editing/replace-text.ts";
import { readFile, readIfThere, writeFile } from "./files.ts";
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
