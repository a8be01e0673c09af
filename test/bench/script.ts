import { randomBytes } from "node:crypto";
import { now } from "./machine.ts";

export const STEPS = 20;
export const FILE = "steps.txt";

export interface ScriptOptions {
  steps?: number;
  /** Called at the request that follows the last step. The final answer waits for it. */
  hold?: () => Promise<void>;
}

/** When the model asked for a step, when its command had run, and when the next request's first byte came. */
export interface Step {
  asked: number;
  ran: number;
  reported: number;
}

/** What the model has one task do, and when each part of it happened. */
export class Script {
  static readonly ID = /bench-[\da-f]{16}/;

  readonly id = `bench-${randomBytes(8).toString("hex")}`;
  readonly prompt = `Count in ${FILE} (${this.id})`;
  readonly steps: Step[] = [];
  firstRequest = Number.NaN;
  private readonly length: number;
  private asked = Number.NaN;
  private fault: string | undefined;

  constructor(
    private readonly endsWithCommit: boolean,
    private readonly options: ScriptOptions = {},
  ) {
    this.length = options.steps ?? STEPS;
  }

  /** Takes a request, by its arrival and the last tool output in it. Gives the next command, or none at the end. */
  async next(arrived: number, output: string): Promise<string | undefined> {
    if (Number.isNaN(this.firstRequest)) this.firstRequest = arrived;
    else this.record(arrived, output);

    if (this.fault || this.steps.length === this.length) {
      await this.options.hold?.();
      return undefined;
    }
    const number = this.steps.length + 1;
    const commit = this.endsWithCommit && number === this.length ? ` && git add ${FILE} && git commit -qm Count` : "";
    this.asked = now();
    return `echo step ${number} >> ${FILE}${commit} && wc -l ${FILE} && echo at $EPOCHREALTIME`;
  }

  /** Fails unless every step ran once, in order, and the stored result holds them all. */
  check(stored: () => string): void {
    if (this.fault) throw new Error(this.fault);
    if (this.steps.length < this.length)
      throw new Error(`It ended after ${this.steps.length} of ${this.length} steps.`);
    const expected = this.steps.map((_, index) => `step ${index + 1}\n`).join("");
    if (stored() !== expected) throw new Error(`The stored result has the wrong ${FILE}.`);
  }

  private record(reported: number, output: string): void {
    const number = this.steps.length + 1;
    const [, lines, seconds] = /(\d+) steps\.txt\s+at ([\d.]+)/.exec(output) ?? [];
    if (Number(lines) === number) this.steps.push({ asked: this.asked, ran: Number(seconds) * 1000, reported });
    else this.fault ??= `Step ${number} gave: ${output.slice(-300)}`;
  }
}
