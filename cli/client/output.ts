// All that a command prints. Most text comes from a model or a sandbox, so none reaches the terminal as it came.
import { EXIT } from "./exit-codes.ts";

type Style = Parameters<typeof import("node:util").styleText>[0];
type Stream = NodeJS.WriteStream;

/** A stretch of text in one style. Styles are put on last, so that no text can bring its own. */
export type Span = string | { text: string; style: Style };

/** Control characters but for tab and line feed, and those that turn the direction of text. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for.
const COLOUR_OR_MOVE = /\x1B\[[0-9;?]*[A-Za-z]/g;
const ERASE_LINE = "\r\x1B[K";

let liveLine = "";

export const styled = (style: Style, text: string): Span => ({ text, style });

/** Shows each control character as its picture, such as ␛, so that nothing is hidden and nothing acts. */
export function defuse(text: string): string {
  return text.replace(UNSAFE, (character) =>
    character < " " ? String.fromCharCode(0x2400 + character.charCodeAt(0)) : escaped(character),
  );
}

/** A program's output, without its colours and its ways of redrawing a line. */
export function plain(text: string): string {
  return text.replace(COLOUR_OR_MOVE, "").replace(/\r+\n?/g, "\n");
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

function write(stream: Stream, spans: Span[]): void {
  if (liveLine) process.stderr.write(ERASE_LINE);
  stream.write(render(stream, spans));
  if (liveLine) process.stderr.write(liveLine);
}

/** A line of the command's answer. */
export function print(...spans: Span[]): void {
  printLines([spans]);
}

/** In one write, which for many lines is far quicker. */
export function printLines(lines: Span[][]): void {
  if (lines.length)
    write(
      process.stdout,
      lines.flatMap((spans) => [...spans, "\n"]),
    );
}

/** A line beside the answer, which a pipe does not get. */
export function tell(...spans: Span[]): void {
  write(process.stderr, [...spans, "\n"]);
}

/** One value on one line. It parses to just what the server sent. */
export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value).replace(UNSAFE, escaped)}\n`);
}

/** On a terminal, keeps a line at the bottom until it is replaced. With no spans it takes the line away. */
export function showLive(...spans: Span[]): void {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
  // With wrapping off, because a line that wraps cannot be erased.
  liveLine = spans.length ? `\x1B[?7l${render(process.stderr, spans)}\x1B[?7h` : "";
  process.stderr.write(ERASE_LINE + liveLine);
}

/** When the reader has had enough, as `head` has, there is nothing left to do and nothing to report. */
export function exitWithReader(): void {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") tell(`Cannot write the output (${error.message}).`);
    process.exit(error.code === "EPIPE" ? EXIT.brokenPipe : EXIT.error);
  });
}

/** Waits until a slow reader has taken what was written. */
export function drained(stream: Stream): Promise<unknown> {
  return new Promise((resolve) => stream.write("", resolve));
}

function render(stream: Stream, spans: Span[]): string {
  const paint = (style: Style, text: string): string =>
    stream.isTTY && stream.hasColors()
      ? process.getBuiltinModule("node:util").styleText(style, text, { stream })
      : text;
  return spans.map((span) => (typeof span === "string" ? defuse(span) : paint(span.style, defuse(span.text)))).join("");
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
