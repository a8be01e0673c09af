import { isUtf8 } from "node:buffer";
import { diffArrays, diffWordsWithSpace } from "diff";
import type { PatchLine } from "../../../../protocol/patch.ts";
import { asBytes, bytesFor, foldPunctuation, Lines, lineNumbers } from "./lines.ts";

/** Comparing two texts takes time by the square of how much they differ. */
const BOUNDED = { maxEditLength: 2000 };

interface Replacement {
  content: Buffer;
  replaced: number;
  /** Whether the file differed from `oldText` in spacing or punctuation. */
  loosely: boolean;
}

/**
 * Splices bytes, so that nothing outside the match changes. LF in the texts stands for the file's own line ends.
 * A loose match must be the only one, and what the two texts have in common then stays as the file has it.
 */
export function replaceText(file: Buffer, oldText: string, newText: string, all: boolean): Replacement {
  const [wanted, replacement] = [toLf(oldText), toLf(newText)];
  if (!wanted) throw new Error("old_text is empty. Quote the text to replace, or use write for a whole file.");
  if (wanted === replacement) throw new Error("old_text and new_text are the same. Put the change in new_text.");
  const exact = replaceExactly(file, wanted, replacement, all);
  if (exact) return exact;

  const content = replaceByPunctuation(file, wanted, replacement) ?? replaceLines(file, wanted, replacement);
  if (content.equals(file)) throw alreadyDone();
  return { content, replaced: 1, loosely: true };
}

function replaceExactly(file: Buffer, oldText: string, newText: string, all: boolean): Replacement | undefined {
  const wanted = asBytes(oldText);
  const original = file.toString("latin1");
  const text = toLf(original);
  const first = text.indexOf(wanted);
  if (first < 0) return undefined;
  if (!all && text.includes(wanted, first + 1)) throw ambiguous(linesHolding(text, wanted), ", or set replace_all");

  // In a file that mixes line ends or encodings, what is only quoted must be told from what is new.
  const isMixed = !isUtf8(file) || (text !== original && /(?<!\r)\n/.test(original));
  const parts = (isMixed && diffWordsWithSpace(oldText, newText, BOUNDED)) || [
    { value: newText, added: true, removed: false },
    { value: oldText, added: false, removed: true },
  ];
  const changes = parts.map((part) => ({
    ...part,
    value: part.added ? bytesFor(file, part.value) : asBytes(part.value),
  }));
  const untouched = text.split(wanted).slice(0, -1);
  let content = "";
  let position = 0;
  for (const before of untouched) {
    for (const { value, added, removed } of [{ value: before, added: false, removed: false }, ...changes]) {
      const end = added ? position : advance(original, position, value.length);
      if (added) content += value.replaceAll("\n", () => lineEndAt(original, end));
      else if (!removed) content += original.slice(position, end);
      position = end;
    }
  }
  content += original.slice(position);
  return { content: Buffer.from(content, "latin1"), replaced: untouched.length, loosely: false };
}

/** For text that differs from the file's only in the shapes of quotes, dashes and spaces. */
function replaceByPunctuation(file: Buffer, oldText: string, newText: string): Buffer | undefined {
  const text = isUtf8(file) ? toLf(file.toString()) : "";
  const [folded, wanted] = [foldPunctuation(text), foldPunctuation(oldText)];
  const start = folded.indexOf(wanted);
  if (start < 0) return undefined;
  if (folded.includes(wanted, start + 1)) throw ambiguous(linesHolding(folded, wanted));
  const changes = diffWordsWithSpace(oldText, newText, BOUNDED);
  if (!changes) return undefined;

  let replacement = "";
  let position = start;
  for (const { value, added, removed } of changes) {
    if (!removed) replacement += added ? value : text.slice(position, position + value.length);
    if (!added) position += value.length;
  }
  return replaceExactly(file, text.slice(start, position), replacement, false)?.content;
}

/** For whole lines whose spacing differs from the file's. */
function replaceLines(content: Buffer, oldText: string, newText: string): Buffer {
  const file = new Lines(content);
  const [wanted, replacement] = [linesOf(oldText), linesOf(newText)];
  const places = oldText.trim() ? file.find(wanted) : [];
  if (places.length > 1) throw ambiguous(places);
  const [at] = places;
  const changes = at !== undefined && diffArrays(wanted, replacement, BOUNDED);
  if (!changes) {
    throw new Error(`old_text is not in the file. Read it again and copy the text exactly.${file.closestTo(wanted)}`);
  }
  // An edit of spacing alone that is sent twice would otherwise shift the lines twice.
  if (file.texts.slice(at, at + wanted.length).join("\n") === replacement.join("\n")) throw alreadyDone();

  const lines = changes.flatMap(({ value, added, removed }) =>
    value.map((text): PatchLine => ({ sign: added ? "+" : removed ? "-" : " ", text })),
  );
  return file.spliced([{ at, lines }]);
}

function ambiguous(places: number[], otherwise = ""): Error {
  return new Error(
    `old_text occurs more than once, at lines ${lineNumbers(places)}. Include more of the text around it${otherwise}.`,
  );
}

function alreadyDone(): Error {
  return new Error("old_text is not in the file, but new_text already is. Read the file before you edit it again.");
}

/** The line of each of the first few matches. */
function linesHolding(text: string, wanted: string): number[] {
  const places: number[] = [];
  let [line, lineEnd] = [0, text.indexOf("\n")];
  for (let at = text.indexOf(wanted); at >= 0 && places.length <= 10; at = text.indexOf(wanted, at + 1)) {
    for (; lineEnd >= 0 && lineEnd < at; line++) lineEnd = text.indexOf("\n", lineEnd + 1);
    places.push(line);
  }
  return places;
}

/** The model sees and sends neither CRLF nor a byte-order mark, so a file that is written anew keeps those it had. */
export function inStyleOf(existing: Buffer, content: string): string {
  const allCrlf = existing.includes("\r\n") && !/(?<!\r)\n/.test(existing.toString("latin1"));
  const mark = existing.toString("utf8", 0, 3) === "\uFEFF" && !content.startsWith("\uFEFF") ? "\uFEFF" : "";
  return mark + (allCrlf && !content.includes("\r") ? content.replaceAll("\n", "\r\n") : content);
}

function toLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

function linesOf(text: string): string[] {
  return text ? text.replace(/\n$/, "").split("\n") : [];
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
