import { useCallback, useState } from "react";

/** The items that are ticked, in the order in which they were. */
export function useChoice<Item = string>() {
  const [chosen, setChosen] = useState<Item[]>([]);
  const choose = useCallback((given: Item | Item[], on: boolean) => {
    const items = Array.isArray(given) ? given : [given];
    setChosen((before) => [...before.filter((other) => !items.includes(other)), ...(on ? items : [])]);
  }, []);
  return { chosen, choose, clear: () => setChosen([]) };
}
