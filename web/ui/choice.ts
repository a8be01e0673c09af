import { useCallback, useState } from "react";

/** The items that are ticked, in the order in which they were. */
export function useChoice() {
  const [chosen, setChosen] = useState<string[]>([]);
  const choose = useCallback((item: string, on: boolean) => {
    setChosen((items) => [...items.filter((other) => other !== item), ...(on ? [item] : [])]);
  }, []);
  return { chosen, choose, clear: () => setChosen([]) };
}
