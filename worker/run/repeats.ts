import { hash } from "node:crypto";
import { Failure } from "../../core/failure.ts";
import type { Call } from "../../protocol/tool-calls.ts";

const WARN_AT = 3;
const STOP_AT = 8;
const LONGEST_CYCLE = 4;

/** Notices an agent that goes round in circles: the same calls, in the same order, with the same results. */
export class Repeats {
  private readonly recent: string[] = [];

  /** Takes in a call, and returns a warning for the model if it is one more round. */
  note({ name, input }: Call, output: string): string | undefined {
    // Waiting for a quiet process is no circle, and the time budget bounds it.
    if (name === "process") return undefined;
    this.recent.push(hash("sha1", JSON.stringify([name, input, output])));
    if (this.recent.length > STOP_AT * LONGEST_CYCLE) this.recent.shift();
    const rounds = this.rounds();
    if (rounds < WARN_AT) return undefined;
    return `[You have done this ${rounds} times in a row, with the same result. Try something else, or finish and say what stops you. At ${STOP_AT} the run ends.]`;
  }

  requireProgress(): void {
    if (this.rounds() < STOP_AT) return;
    throw new Failure(
      "agent_stuck",
      `The agent made the same calls ${STOP_AT} times in a row, with the same results. Its work is kept: send a hint to go on, or try another model.`,
    );
  }

  private rounds(): number {
    const newestFirst = this.recent.toReversed();
    const roundsOf = (period: number): number =>
      Math.floor(newestFirst.findIndex((step, index) => step !== newestFirst[index % period]) / period);
    // An empty step ends every cycle, so that each search finds a break.
    newestFirst.push("");
    return Math.max(...Array.from({ length: LONGEST_CYCLE }, (_, index) => roundsOf(index + 1)));
  }
}
