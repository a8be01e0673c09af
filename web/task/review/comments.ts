export type Side = "old" | "new";

export interface Comment {
  id: string;
  path: string;
  /** Absent for a comment on the whole file. */
  lines?: { side: Side; start: number; end: number; quote: string[] };
  /** The contents that its line numbers refer to. Once the file has others, the comment is outdated. */
  blob: string | null;
  commit: string;
  body: string;
  isOpen: boolean;
}

const QUOTED = { lines: 20, characters: 300 };

export function isWritten({ body }: Comment): boolean {
  return body.trim() !== "";
}

export function quoteOf(lines: string[]): string[] {
  const quote = lines.slice(0, QUOTED.lines).map((line) => line.trimEnd().slice(0, QUOTED.characters));
  return lines.length > quote.length ? [...quote, "…"] : quote;
}

/** "line 3", "old lines 3–5". */
export function placeOf({ lines }: Pick<Comment, "lines">): string {
  if (!lines) return "the whole file";
  const { side, start, end } = lines;
  return `${side === "old" ? "old " : ""}${start === end ? `line ${end}` : `lines ${start}–${end}`}`;
}

export function inReadingOrder(comments: Comment[]): Comment[] {
  return comments.toSorted((a, b) => a.path.localeCompare(b.path) || (a.lines?.end ?? 0) - (b.lines?.end ?? 0));
}

/** One follow-up for all the comments. Each quotes its lines, so that the agent finds them even if they have moved. */
export function reviewPrompt(note: string, comments: Comment[], commit: string | null | undefined): string {
  if (comments.length === 0) return note;
  const parts = inReadingOrder(comments).map((comment) => {
    const age = comment.lines && comment.commit !== commit ? " (in an earlier version)" : "";
    const quote = comment.lines?.quote.map((line) => `> ${line.replaceAll("\0", "")}`) ?? [];
    return [`${comment.path}, ${placeOf(comment)}${age}:`, ...quote, comment.body.trim()].join("\n");
  });
  return [note.trim() || "Address the review comments.", ...parts].join("\n\n");
}
