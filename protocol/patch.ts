// The format of `apply_patch`, as OpenAI's models write it. The sandbox, the rules and the dashboard all read it here.

export interface PatchLine {
  sign: " " | "-" | "+";
  text: string;
}

export interface Chunk {
  /** Lines that come before the chunk, outermost first, such as a class and its method. */
  anchors: string[];
  lines: PatchLine[];
  /** Whether the chunk is pinned to the end of the file. */
  atEnd: boolean;
}

export type FilePatch =
  | { kind: "add"; path: string; content: string }
  | { kind: "delete"; path: string }
  | { kind: "update"; path: string; moveTo: string | undefined; chunks: Chunk[] };

const HEADER = /^\*\*\* (Add|Delete|Update) File:(.*)$/;
const MOVE = /^\*\*\* Move to:(.*)$/;
const LINE_NUMBERS = /^-\d+(,\d+)? \+\d+(,\d+)? @@/;

/** Throws an error that tells the model how to mend the patch. */
export function parsePatch(patch: string): FilePatch[] {
  const sections: { verb: string; path: string; body: string[] }[] = [];
  for (const line of unwrap(patch)) {
    const [, verb, path = ""] = HEADER.exec(line) ?? [];
    const current = sections.at(-1);
    if (verb) sections.push({ verb, path: pathIn(path), body: [] });
    else if (current) current.body.push(line);
    else if (line.trim())
      throw misplaced(line, 'Start each file with "*** Add File:", "*** Update File:" or "*** Delete File:".');
  }
  if (!sections.length) throw new Error('The patch names no file. Add a line such as "*** Update File: path".');

  return sections.map(({ verb, path, body }): FilePatch => {
    while (body.at(-1) === "") body.pop();
    if (verb === "Add") return { kind: "add", path, content: body.map(addedLine).join("") };
    if (verb === "Update") return parseUpdate(path, body);
    if (body.length) throw misplaced(body[0] ?? "", 'Put nothing after "*** Delete File:".');
    return { kind: "delete", path };
  });
}

/** The lines between the two markers. A here-document or a code fence may stand around them. */
function unwrap(patch: string): string[] {
  const lines = patch.trim().split(/\r?\n/);
  const inner = /<<-? ?['"]?\w+['"]?$|^```/.test(lines[0] ?? "") ? lines.slice(1, -1) : lines;
  if (inner[0]?.trim() !== "*** Begin Patch") throw new Error('Start the patch with the line "*** Begin Patch".');
  if (inner.at(-1)?.trim() !== "*** End Patch") {
    throw new Error('The patch seems cut off. Send all of it again, with "*** End Patch" as its last line.');
  }
  return inner.slice(1, -1);
}

function addedLine(line: string): string {
  if (line && !line.startsWith("+")) throw misplaced(line, 'Start each line of a new file with "+".');
  return `${line.slice(1)}\n`;
}

function parseUpdate(path: string, body: string[]): FilePatch {
  const move = MOVE.exec(body[0] ?? "")?.[1];
  const chunks: Chunk[] = [];
  let current: Chunk = { anchors: [], lines: [], atEnd: false };
  for (const line of body.slice(move === undefined ? 0 : 1)) {
    const sign = line[0] ?? " ";
    if (line.startsWith("@@")) {
      if (current.lines.length) current = { anchors: [], lines: [], atEnd: false };
      const anchor = line.slice(2).trim();
      if (anchor && !LINE_NUMBERS.test(anchor)) current.anchors.push(anchor);
    } else if (line.trimEnd() === "*** End of File") {
      current.atEnd = true;
    } else if (sign === " " || sign === "-" || sign === "+") {
      if (!current.lines.length && !line) continue;
      if (current.lines.push({ sign, text: line.slice(1) }) === 1) chunks.push(current);
    } else {
      throw misplaced(line, 'Start each line of a chunk with a space, "-" or "+".');
    }
  }
  if (move === undefined && !chunks.some(({ lines }) => lines.some(({ sign }) => sign !== " "))) {
    throw new Error(`The patch changes nothing in ${path}. Mark old lines with "-" and new ones with "+".`);
  }
  return { kind: "update", path, moveTo: move === undefined ? undefined : pathIn(move), chunks };
}

function pathIn(text: string): string {
  if (!text.trim()) throw new Error("A header of the patch has no path. Put one after its colon.");
  return text.trim();
}

function misplaced(line: string, advice: string): Error {
  return new Error(`The patch cannot be read at ${JSON.stringify(line.slice(0, 200))}. ${advice}`);
}
