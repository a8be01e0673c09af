import { type ReactNode, useState } from "react";
import { includesWords } from "./format.ts";
import { SearchField } from "./SearchField.tsx";

const SEARCHED_FROM = 8;

/** For a list that the page holds whole. While it is short, there is no field and all of it is found. */
export function useSearch<Item>(
  nouns: string,
  items: Item[],
  textOf: (item: Item) => string,
): { field: ReactNode; found: Item[] } {
  const [search, setSearch] = useState("");
  if (items.length < SEARCHED_FROM) return { field: null, found: items };

  const found = items.filter((item) => includesWords(textOf(item), search));
  const field = (
    <>
      <SearchField
        label={`Search ${nouns}`}
        value={search}
        onChange={setSearch}
        // It would send a form around the list.
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
      {found.length === 0 && <p className="muted">Nothing matches.</p>}
    </>
  );
  return { field, found };
}
