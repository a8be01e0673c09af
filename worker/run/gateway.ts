import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../core/config.ts";
import { Failure } from "../../core/failure.ts";
import { PassingFailure } from "../../core/models/errors.ts";
import type { Model } from "../../core/models/providers.ts";
import { type Reply, type Request, requestReply } from "../../core/models/reply.ts";
import { count } from "../../core/text.ts";
import type { Journal } from "../jobs/journal.ts";

const MAX_RETRIES: Record<string, number> = { model_rate_limit: 10, model_unavailable: 6 };
const USUAL_RETRIES = 3;
const FIRST_WAIT_MS = 500;
const MAX_WAIT_MS = 60_000;
const CHARACTERS_PER_TOKEN = 4;

/** Until when each model has asked to be left alone. Every task on this worker honours it. */
const pausedUntil = new Map<string, number>();

/** Every model call of an attempt goes through here, which holds the key, the budgets and the retries. */
export class Gateway {
  private steps = 0;
  private tokens = 0;

  constructor(
    private readonly model: Model,
    private readonly config: Config,
    private readonly journal: Journal,
  ) {}

  async ask(request: Pick<Request, "messages" | "tools" | "signal">): Promise<Reply> {
    const { maxSteps, maxTokens } = this.config;
    if (this.steps >= maxSteps) throw overBudget("step", count(maxSteps, "step"), "DRYDOCK_MAX_STEPS");
    if (this.tokens >= maxTokens) throw overBudget("token", count(maxTokens, "token"), "DRYDOCK_MAX_TOKENS");

    const reply = await this.askWithRetries(request);
    this.steps++;
    this.tokens += reply.tokens || JSON.stringify([request.messages, reply.content]).length / CHARACTERS_PER_TOKEN;
    return reply;
  }

  private async askWithRetries(request: Pick<Request, "messages" | "tools" | "signal">): Promise<Reply> {
    const { model: name } = this.model.connection;
    const onText = (text: string): void => this.journal.event({ type: "text", text });
    let retryAt = 0;
    const resumeAt = (): number => Math.max(retryAt, pausedUntil.get(name) ?? 0);
    for (let retries = 0; ; retries++) {
      // Another task may lengthen the pause while this one sleeps.
      while (resumeAt() > Date.now()) {
        this.journal.step("Waiting to call the model again");
        await sleep(Math.max(0, resumeAt() - Date.now()), undefined, { signal: request.signal });
      }
      this.journal.step("Thinking");
      try {
        return await requestReply(this.model, { ...request, idleSeconds: this.config.modelIdleSeconds, onText });
      } catch (error) {
        if (!(error instanceof PassingFailure)) throw error;
        if (retries >= (MAX_RETRIES[error.code] ?? USUAL_RETRIES)) {
          throw new Failure(
            error.code,
            `${error.message} It was tried ${retries + 1} times. Check the model's server, then retry.`,
          );
        }
        const waitMs = Math.round(
          Math.min(error.retryAfterMs ?? FIRST_WAIT_MS * 2 ** retries * (1 + Math.random() / 2), MAX_WAIT_MS),
        );
        retryAt = Date.now() + waitMs;
        if (error.code === "model_rate_limit") pausedUntil.set(name, resumeAt());
        this.journal.event({ type: "model_retry", reason: error.message, waitMs });
      }
    }
  }
}

export function overBudget(kind: string, amount: string, setting: string): Failure {
  const message = `The agent used up its budget of ${amount}. Its work is kept: send a follow-up to go on, or raise ${setting}.`;
  return new Failure(`${kind}_budget`, message);
}
