import * as z from "zod/mini";
import { runProgram, writeAsUser } from "../process/user.ts";
import { keepLineEnds, replaceText } from "./replace-text.ts";
import { defineTool, OUTPUT_EDGE_BYTES } from "./tool.ts";

const MAX_FILE_BYTES = 16 << 20;
const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 2000;

const path = z.string().check(z.minLength(1));
const lineCount = z.nullish(z.number().check(z.minimum(1), z.multipleOf(1)));

/** Refuses pipes and devices, which might never end. */
const READ_SCRIPT = `
  if [ -f "$0" ]; then exec head -c ${MAX_FILE_BYTES + 1} < "$0"
  elif [ -e "$0" ]; then echo "$0 is a folder or another thing that is no file. Use the shell to look at it." >&2
  elif [ "$1" = optional ]; then exit 0
  else echo "There is no file $0. Find the right path with search or the shell." >&2; fi
  exit 1`;

function readStart(path: string, need: "optional" | "required"): Promise<Buffer> {
  return runProgram(["sh", "-c", READ_SCRIPT, path, need]);
}

async function readFile(path: string): Promise<Buffer> {
  const content = await readStart(path, "required");
  if (content.length > MAX_FILE_BYTES) throw new Error(`${path} is too large for this tool. Use the shell.`);
  return content;
}

export const read = defineTool({
  description: "Shows a text file with line numbers. offset is the first line to show, and limit is how many.",
  input: z.object({ path, offset: lineCount, limit: lineCount }),

  async run({ path, offset, limit }) {
    const content = await readFile(path);
    if (content.includes(0))
      throw new Error(`${path} is binary (${content.length} bytes). Use the shell to inspect it.`);
    if (!content.length) return "(empty file)";
    const lines = content
      .toString()
      .replace(/\r?\n$/, "")
      .split(/\r?\n/);
    const first = offset ?? 1;
    if (first > lines.length) throw new Error(`${path} has only ${lines.length} lines.`);

    let output = "";
    let next = first;
    for (const line of lines.slice(first - 1, first - 1 + (limit ?? MAX_LINES))) {
      if (output.length > 3 * OUTPUT_EDGE_BYTES) break;
      output += `${next++}\t${line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}… [cut]` : line}\n`;
    }
    return next > lines.length ? output : `${output}[${lines.length} lines in all. Go on with offset ${next}.]`;
  },
});

export const write = defineTool({
  description: "Creates a file and its folders, or replaces all of its content.",
  input: z.object({ path, content: z.string() }),

  async run({ path, content }) {
    await writeAsUser(path, keepLineEnds(await readStart(path, "optional"), content));
    return `Wrote ${path}.`;
  },
});

export const edit = defineTool({
  description: "Replaces old_text, which must occur exactly once in the file unless replace_all is set, with new_text.",
  input: z.object({ path, old_text: z.string(), new_text: z.string(), replace_all: z.nullish(z.boolean()) }),

  async run({ path, old_text, new_text, replace_all }) {
    const { content, replaced } = replaceText(await readFile(path), old_text, new_text, replace_all ?? false);
    await writeAsUser(path, content);
    return `Edited ${path}${replaced > 1 ? ` in ${replaced} places` : ""}.`;
  },
});
