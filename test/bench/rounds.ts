import { becomesIdle, timed } from "./machine.ts";
import type { Stage } from "./stage.ts";

/** Up to `rounds` for each entrant, but after the first only those that fit in its `seconds`. */
export interface Share {
  rounds: number;
  seconds: number;
}

/** Gives the entrants turns, each on an idle machine. One that fails is reported, and has no more turns. */
export async function takeTurns<Entrant>(
  { options, results }: Stage,
  measure: string,
  share: Share,
  entrants: Map<string, Entrant>,
  turn: (entrant: Entrant, name: string) => Promise<void>,
): Promise<void> {
  const remaining = new Map([...entrants].map(([name, entrant]) => [name, { entrant, spentMs: 0 }]));
  for (let round = 1; round <= (options.rounds ?? share.rounds); round++) {
    for (const [name, state] of remaining) {
      if (!(await becomesIdle())) results.busyRounds++;
      console.error(`• ${measure}, round ${round}: ${name}`);
      const succeeded = await results.attempt(`${measure}, ${name}`, async () => {
        state.spentMs += await timed(() => turn(state.entrant, name));
      });
      const anotherFits = (state.spentMs / round) * (round + 1) <= share.seconds * 1000;
      if (!succeeded || !(options.rounds || anotherFits)) remaining.delete(name);
    }
  }
}
