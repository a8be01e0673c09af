import { isUtf8 } from "node:buffer";

/** Splices bytes, so that nothing outside the match changes. LF in the texts stands for the file's own line ends. */
export function replaceText(
  file: Buffer,
  oldText: string,
  newText: string,
  all: boolean,
): { content: Buffer; replaced: number } {
  const [wanted, replacement] = [asBytes(oldText), asBytes(newText)];
  if (!wanted) throw new Error("old_text is empty. Quote the text to replace, or use write for a whole file.");
  if (wanted === replacement) throw new Error("old_text and new_text are the same, so nothing would change.");
  if (!isUtf8(file) && replacement !== toLf(newText)) {
    throw new Error("The file is not UTF-8, so only ASCII can be put into it safely. Use the shell, with iconv.");
  }

  const original = file.toString("latin1");
  const untouched = toLf(original).split(wanted);
  const replaced = untouched.length - 1;
  if (!replaced)
    throw new Error("old_text is not in the file. Read it again and copy the text exactly, with its indentation.");
  const overlaps = replaced === 1 && toLf(original).includes(wanted, (untouched[0]?.length ?? 0) + 1);
  if (!all && (replaced > 1 || overlaps)) {
    throw new Error("old_text occurs more than once. Include more of the lines around it, or set replace_all.");
  }

  let content = "";
  let position = 0;
  for (const before of untouched.slice(0, -1)) {
    const start = advance(original, position, before.length);
    content += original.slice(position, start) + replacement.replaceAll("\n", lineEndAt(original, start));
    position = advance(original, start, wanted.length);
  }
  return { content: Buffer.from(content + original.slice(position), "latin1"), replaced };
}

/** The model sees and sends LF, so a file that was all CRLF stays so. */
export function keepLineEnds(existing: Buffer, content: string): string {
  const allCrlf = existing.includes("\r\n") && !/(?<!\r)\n/.test(existing.toString("latin1"));
  return allCrlf && !content.includes("\r") ? content.replaceAll("\n", "\r\n") : content;
}

function toLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

function asBytes(text: string): string {
  return Buffer.from(toLf(text)).toString("latin1");
}

/** Moves on by `count` characters, taking CRLF as one. */
function advance(text: string, from: number, count: number): number {
  let position = from;
  for (let left = count; left > 0; left--) position += text.startsWith("\r\n", position) ? 2 : 1;
  return position;
}

/** How the line at `position` ends, or the one before it if it is the last and has no end. */
function lineEndAt(text: string, position: number): string {
  const next = text.indexOf("\n", position);
  return text[(next < 0 ? text.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}
