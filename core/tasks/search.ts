// Words are cut here and not by PostgreSQL, whose parser and case folding depend on the server's locale.
import type { Database } from "../database/client.ts";
import { Prisma } from "../database/generated/client.ts";

const { sql } = Prisma;

/** A word that fills no page from this many of the newest tasks is rare enough for the index to be quick. */
const SKIMMED = 1000;
const MAX_READ_CHARACTERS = 2000;
const MAX_STORED_WORDS = 80;
const MAX_WORD_LENGTH = 40;

/** In scripts that are written without spaces, each character is a word. */
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/gu;

function wordsIn(text: string): string[] {
  const folded = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ς", "σ");
  const words = folded.replace(UNSPACED, " $& ").match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.map((word) => [...word].slice(0, MAX_WORD_LENGTH).join(""));
}

/** What a task is found by. `formatBytes` is stored whole and as its parts. */
export function searchWords(title: string, prompt: string): string {
  const words = [title, prompt.slice(0, MAX_READ_CHARACTERS)].flatMap((text) => [
    ...wordsIn(text),
    ...wordsIn(text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")),
  ]);
  return [...new Set(words)].slice(0, MAX_STORED_WORDS).join(" ");
}

/** A condition for the tasks in which each word of the search begins a word. It is one that the indexes answer. */
export function foundBy(search: string, byWords = inIndex): Prisma.Sql {
  const number = Number(/^#(\d{1,9})$/.exec(search)?.[1]);
  if (number) return sql`(thread = ${number} OR "pullNumber" = ${number})`;
  if (!wordsIn(search).length) return sql`FALSE`;
  return /^[\da-f]{4,}$/i.test(search) ? sql`(${byWords(search)} OR ${idBeginsWith(search)})` : byWords(search);
}

/** A `tsquery`, which is empty if the search has no words. */
export function searchQuery(search: string): string {
  return wordsIn(search)
    .map((word) => `'${word}':*`)
    .join(" & ");
}

function inIndex(search: string): Prisma.Sql {
  return sql`array_to_tsvector(string_to_array(words, ' ')) @@ ${searchQuery(search)}::tsquery`;
}

function inRow(search: string): Prisma.Sql {
  return sql`' ' || words LIKE ALL(${wordsIn(search).map((word) => `% ${word}%`)}::text[])`;
}

/** Ids are hexadecimal. As a range, this can use the primary key whatever the collation. */
export function idBeginsWith(prefix: string): Prisma.Sql {
  const lower = prefix.toLowerCase();
  return sql`(id BETWEEN ${lower} AND ${`${lower}g`} AND starts_with(id, ${lower}))`;
}

/**
 * The newest that a search finds among `tasks`, which is a table and a WHERE clause.
 * The index has no order, so it reads every task that has a word. A common one is found sooner by skimming the newest.
 */
export async function newestFound(
  db: Database,
  tasks: Prisma.Sql,
  search: string,
  limit: number,
): Promise<{ id: string; number: number }[]> {
  const skimmed = await db.$queryRaw<{ id: string; number: number; isLast: boolean }[]>`
    SELECT id, number, "isLast" FROM (
      SELECT id, number, ${foundBy(search, inRow)} AS found, row_number() OVER (ORDER BY number DESC) = ${SKIMMED} AS "isLast"
      FROM ${tasks} ORDER BY number DESC LIMIT ${SKIMMED}
    ) AS newest WHERE found OR "isLast" ORDER BY number DESC LIMIT ${limit}`;
  if (!skimmed.at(-1)?.isLast) return skimmed;
  // OFFSET makes the search run first, on its own index. Else a rare word could be sought row by row, newest first.
  return db.$queryRaw`
    SELECT id, number FROM (SELECT id, number FROM ${tasks} AND ${foundBy(search)} OFFSET 0) AS found
    ORDER BY number DESC LIMIT ${limit}`;
}
