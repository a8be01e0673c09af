// Words are cut here and not by PostgreSQL, whose parser and case folding depend on the server's locale.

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

/** A `tsquery` for the tasks in which each word of the search begins a word. Empty if it has no words. */
export function searchQuery(search: string): string {
  return wordsIn(search)
    .map((word) => `'${word}':*`)
    .join(" & ");
}
