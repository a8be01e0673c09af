import { useCallback, useState } from "react";

/** `chosen` with `given` ticked or unticked, in the order of ticking. */
export function withChoice<Item>(chosen: Item[], given: Item | Item[], on: boolean): Item[] {
  const items = Array.isArray(given) ? given : [given];
  return [...chosen.filter((other) => !items.includes(other)), ...(on ? items : [])];
}

export function useChoice<Item = string>() {
  const [chosen, setChosen] = useState<Item[]>([]);
  const choose = useCallback(
    (given: Item | Item[], on: boolean) => setChosen((before) => withChoice(before, given, on)),
    [],
  );
  return { chosen, choose, clear: () => setChosen([]) };
}
