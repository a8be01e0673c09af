import type { Reply } from "./model.ts";
import { waitFor } from "./wait.ts";

/** A turn of a script that holds the agent until the test opens it, and then gives `reply`. */
export function gate(reply: Reply = "Done.") {
  let arrivals = 0;
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return {
    open,
    async turn(): Promise<Reply> {
      arrivals++;
      await opened;
      return reply;
    },
    reached: (times = 1) =>
      waitFor(
        () => arrivals >= times,
        () => `${times} requests at the gate, which has seen ${arrivals}`,
        120_000,
      ),
  };
}
