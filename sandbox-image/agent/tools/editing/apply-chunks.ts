import type { Chunk } from "../../../../protocol/patch.ts";
import { Lines, lineNumbers } from "./lines.ts";

/** Applies a patch's chunks to one file, provided that there is just one way to place them all in their order. */
export function applyChunks(content: Buffer, chunks: Chunk[]): Buffer {
  const file = new Lines(content);
  let floor = 0;
  const earliest = chunks.map((chunk, index) => {
    const wanted = chunk.lines.filter(({ sign }) => sign !== "+").map(({ text }) => text);
    const places = placesFor(file, chunk, wanted, `Chunk ${index + 1}`).filter((place) => place >= floor);
    const [at] = places;
    if (at === undefined) {
      throw new Error(`Chunk ${index + 1} overlaps the one before it, or lies above it. Join or reorder them.`);
    }
    floor = at + wanted.length;
    return { at, lines: chunk.lines, length: wanted.length, places };
  });

  for (const [index, { places, length }] of earliest.entries()) {
    const possible = places.filter((place) => place + length <= (earliest[index + 1]?.at ?? file.texts.length));
    if (possible.length === 1) continue;
    throw new Error(
      `Chunk ${index + 1} fits at lines ${lineNumbers(possible)}. Add more lines of context, or "@@" and a line above it.`,
    );
  }
  return file.spliced(earliest);
}

function placesFor(file: Lines, { anchors, atEnd }: Chunk, wanted: string[], name: string): number[] {
  if (!wanted.length) {
    if (anchors.length) throw new Error(`${name} does not say where its lines go. Add a line of context.`);
    return [file.texts.length];
  }
  let starts: number[] | undefined;
  const below = (places: number[]): number[] => (starts ? firstAfterEach(starts, places) : places);
  for (const anchor of anchors) {
    // An anchor comes with no indentation, and often with only the start of its line.
    const holding = [...file.texts.keys()].filter((index) => file.texts[index]?.includes(anchor));
    const whole = holding.filter((index) => file.texts[index]?.trim() === anchor);
    starts = below(whole.length ? whole : holding);
    if (!starts.length) throw new Error(`${name} starts with "@@ ${anchor}", which is not there. Copy a real line.`);
  }
  const last = file.texts.length - wanted.length;
  const places = file.find(wanted, (found) => below(found.filter((at) => !atEnd || at === last)));
  if (places.length) return places;
  const where = atEnd ? "at the end of the file" : anchors.length ? 'below its "@@" line' : "in the file";
  throw new Error(
    `${name}'s old lines are not ${where}. Read the file and copy them exactly.${file.closestTo(wanted)}`,
  );
}

/** The places that are the first at or after one of the starts. Both lists are sorted. */
function firstAfterEach(starts: number[], places: number[]): number[] {
  let passed = 0;
  return places.filter((place) => {
    const before = passed;
    while ((starts[passed] ?? Number.POSITIVE_INFINITY) <= place) passed++;
    return passed > before;
  });
}
