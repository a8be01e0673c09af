import { Failure } from "../../core/failure.ts";
import { count } from "../../core/text.ts";

export interface Amounts {
  steps: number;
  tokens: number;
  /** In US dollars. */
  cost: number;
}

const KINDS = ["steps", "tokens", "cost"] as const;
const NOTHING: Amounts = { steps: 0, tokens: 0, cost: 0 };

export function overBudget(kind: string, amount: string, setting: string): Failure {
  const message = `The agent used up its budget of ${amount}. Its work is kept: send a follow-up to go on, or raise ${setting}.`;
  return new Failure(`${kind}_budget`, message);
}

/** What an attempt, or a subagent within it, may still use. */
export class Budget {
  private readonly used: Amounts;

  private constructor(
    private readonly limits: Amounts,
    { steps, tokens, cost }: Amounts,
    private readonly refusal: (kind: keyof Amounts) => Failure,
    private readonly parent?: Budget,
  ) {
    this.used = { steps, tokens, cost };
  }

  /** `costSetting` names where the limit on cost comes from. */
  static ofAttempt(limits: Amounts, costSetting: string, used = NOTHING): Budget {
    const refusals = {
      steps: () => overBudget("step", count(limits.steps, "step"), "DRYDOCK_MAX_STEPS"),
      tokens: () => overBudget("token", count(limits.tokens, "token"), "DRYDOCK_MAX_TOKENS"),
      cost: () => overBudget("cost", `$${limits.cost}`, costSetting),
    };
    return new Budget(limits, used, (kind) => refusals[kind]());
  }

  get limitsCost(): boolean {
    return Number.isFinite(this.limits.cost);
  }

  /** A part of what is left. What it uses is used here too. */
  share(fraction: number): Budget {
    const part = (kind: keyof Amounts): number => (this.limits[kind] - this.used[kind]) * fraction;
    const limits = { steps: part("steps"), tokens: part("tokens"), cost: part("cost") };
    const refusal = (kind: string): Failure => new Failure("share_used", `The subagent used up its share of ${kind}.`);
    return new Budget(limits, NOTHING, refusal, this);
  }

  requireRoom(): void {
    this.parent?.requireRoom();
    const spent = KINDS.find((kind) => this.used[kind] >= this.limits[kind]);
    if (spent) throw this.refusal(spent);
  }

  spend(amounts: Amounts): void {
    this.parent?.spend(amounts);
    for (const kind of KINDS) this.used[kind] += amounts[kind];
  }
}
