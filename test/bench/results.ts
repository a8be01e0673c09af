import { messageOf } from "../../core/failure.ts";

/** The samples of a run, by row and side, and what went wrong. */
export class Results {
  readonly problems: string[] = [];
  /** Rounds that began before the machine was idle. */
  busyRounds = 0;
  private readonly rows = new Map<string, Map<string, number[]>>();

  add(row: string, side: string, ...values: number[]): void {
    const sides = this.rows.get(row) ?? new Map();
    this.rows.set(row, sides.set(side, [...this.samples(row, side), ...values]));
  }

  samples(row: string, side: string): number[] {
    return this.rows.get(row)?.get(side) ?? [];
  }

  rowsOf(side: string): string[] {
    return [...this.rows].filter(([, sides]) => sides.has(side)).map(([row]) => row);
  }

  /** A failure is reported, and the run goes on. */
  async attempt(what: string, work: () => Promise<unknown>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      console.error(`✗ ${what}: ${messageOf(error)}`);
      this.problems.push(`${what}: ${messageOf(error).split("\n")[0]}`);
      return false;
    }
  }
}

/** Between two samples it interpolates. With none it gives NaN. */
export function percentile(samples: number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const rank = (sorted.length - 1) * share;
  const [below = Number.NaN, above = below] = sorted.slice(Math.floor(rank));
  return below + (above - below) * (rank % 1);
}

export const median = (samples: number[]): number => percentile(samples, 0.5);
