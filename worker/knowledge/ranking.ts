const MAX_QUERY_LENGTH = 500;

/** The items that hold any word of the query, best first. A word counts for more the fewer items hold it. */
export function bestMatches<Item>(query: string, items: Item[], textOf: (item: Item) => string): Item[] {
  const texts = items.map((item) => textOf(item).toLowerCase());
  const scores = items.map(() => 0);
  for (const word of wordsOf(query)) {
    const holders = texts.flatMap((text, index) => (text.includes(word) ? [index] : []));
    for (const index of holders) {
      // Names come first, so an early match says more than a late one.
      const earliness = 1 + 1 / (1 + (texts[index]?.indexOf(word) ?? 0) / 40);
      scores[index] = (scores[index] ?? 0) + earliness * Math.log(1 + items.length / holders.length);
    }
  }
  return items
    .map((item, index) => ({ item, score: scores[index] ?? 0 }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}

/** The segmenter also finds the words of languages that are written without spaces. Plurals find their singular. */
function wordsOf(query: string): Set<string> {
  const text = query.slice(0, MAX_QUERY_LENGTH).toLowerCase().replace(/[._]/g, " ");
  const words = [...new Intl.Segmenter("en", { granularity: "word" }).segment(text)].filter((part) => part.isWordLike);
  return new Set(words.map(({ segment }) => segment.replace(/(?<=\w{3})(ies|es|s)$/, "")));
}

/** As many of the first lines as fit. */
export function withinBytes(lines: string[], maxBytes: number): string[] {
  let left = maxBytes;
  return lines.filter((line) => {
    left -= Buffer.byteLength(line) + 1;
    return left >= 0;
  });
}
