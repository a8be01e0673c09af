import { isUtf8 } from "node:buffer";
import type { PatchLine } from "../../../../protocol/patch.ts";
import { indenterFor } from "./indentation.ts";

const MAX_LINES = 200_000;
const MAX_LINES_QUOTED = 20;
const BYTE_ORDER_MARK = "\xEF\xBB\xBF";

/** Puts ASCII for the quotes, dashes and spaces that models cannot tell from it. The length stays the same. */
export function foldPunctuation(text: string): string {
  return text
    .replace(/[\u2018-\u201B]/g, "'")
    .replace(/[\u201C-\u201F]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\u00A0\u2002-\u200A\u202F\u205F\u3000]/g, " ");
}

function loosest(line: string): string {
  return foldPunctuation(line).trim().replace(/\s+/g, " ");
}

const STRICT_TO_LOOSE: ((line: string) => string)[] = [
  (line) => line,
  (line) => foldPunctuation(line).trimEnd(),
  loosest,
];

/** UTF-8, held as Latin-1. */
export function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** The bytes of new text, if they are safe to put into `file`. */
export function bytesFor(file: Buffer, text: string): string {
  const bytes = asBytes(text);
  if (bytes === text || isUtf8(file)) return bytes;
  throw new Error("The file is not UTF-8, so only ASCII can be put into it safely. Use the shell, with iconv.");
}

export interface Splice {
  /** The index of the first line that is kept or removed. */
  at: number;
  lines: PatchLine[];
}

/** A file as lines, which are compared as `read` shows them and written back as the bytes that they were. */
export class Lines {
  readonly texts: string[];
  /** Latin-1, each with its line end. */
  private readonly bytes: string[];
  private readonly mark: string;
  /** What the last line was lent so that it ends like the others, and is taken off the file again. */
  private readonly lentEnd: RegExp | undefined;
  private readonly keys: string[][] = [];

  constructor(private readonly file: Buffer) {
    const whole = file.toString("latin1");
    this.mark = whole.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
    const pieces = whole.slice(this.mark.length).split("\n", MAX_LINES + 1);
    if (pieces.length > MAX_LINES) throw new Error("The file has too many lines for this tool. Use the shell.");
    const last = pieces.pop();
    this.bytes = pieces.map((piece) => `${piece}\n`);
    if (last) {
      this.bytes.push(last + (last.endsWith("\r") ? "\n" : this.endNear(pieces.length)));
      this.lentEnd = last.endsWith("\r") ? /\n$/ : /\r?\n$/;
    }
    this.texts = this.bytes.map((line) => Buffer.from(line.replace(/\r?\n$/, ""), "latin1").toString());
  }

  /** Where `wanted` starts, by the strictest comparison that leaves `narrow` any place. */
  find(wanted: string[], narrow: (places: number[]) => number[] = (places) => places): number[] {
    for (const [level, keyOf] of STRICT_TO_LOOSE.entries()) {
      this.keys[level] ??= this.texts.map(keyOf);
      const [keys, sought] = [this.keys[level], wanted.map(keyOf)];
      const places = narrow([...keys.keys()].filter((at) => sought.every((key, step) => keys[at + step] === key)));
      if (places.length) return places;
    }
    return [];
  }

  /** For an error: the part of the file that is most like `wanted`, if any is. */
  closestTo(wanted: string[]): string {
    const steps = new Map(wanted.map((line, step) => [loosest(line), step]));
    const scores = new Map<number, number>();
    for (const [index, key] of this.texts.map(loosest).entries()) {
      const step = steps.get(key);
      if (step !== undefined) scores.set(index - step, (scores.get(index - step) ?? 0) + key.length);
    }
    const [at = 0, score = 0] = [...scores].sort(([, a], [, b]) => b - a)[0] ?? [];
    return score > 3 ? ` The closest lines are:\n${this.quote(Math.max(0, at), wanted.length)}` : "";
  }

  /** The file after the splices, which are in order. Only their removed and added lines differ. */
  spliced(splices: Splice[]): Buffer {
    const parts: string[] = [];
    let next = 0;
    for (const { at, lines } of splices) {
      parts.push(this.bytes.slice(next, at).join(""));
      next = at;
      const indent = indenterFor(lines, this.texts.slice(at, at + lines.length));
      for (const { sign, text } of lines) {
        if (sign === " ") parts.push(this.bytes[next] ?? "");
        if (sign !== "+") next++;
        else if (indent) parts.push(bytesFor(this.file, indent(text)) + this.endNear(Math.max(at, next - 1)));
        else
          throw new Error(`The file is indented otherwise. Copy these lines exactly:\n${this.quote(at, lines.length)}`);
      }
    }
    const body = parts.join("") + this.bytes.slice(next).join("");
    return Buffer.from(this.mark + (this.lentEnd ? body.replace(this.lentEnd, "") : body), "latin1");
  }

  private endNear(index: number): string {
    return (this.bytes[index] ?? this.bytes.at(-1))?.endsWith("\r\n") ? "\r\n" : "\n";
  }

  private quote(at: number, count: number): string {
    const shown = this.texts.slice(at, at + Math.min(count, MAX_LINES_QUOTED));
    return shown.map((text, step) => `${at + step + 1}\t${text.slice(0, 300)}`).join("\n");
  }
}

export function lineNumbers(places: number[]): string {
  return (
    places
      .slice(0, 10)
      .map((at) => at + 1)
      .join(", ") + (places.length > 10 ? " and more" : "")
  );
}
