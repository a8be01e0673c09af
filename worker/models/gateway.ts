import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../core/config.ts";
import type { Core } from "../../core/core.ts";
import { Failure } from "../../core/failure.ts";
import { PassingFailure } from "../../core/models/errors.ts";
import { type Model, openModel } from "../../core/models/providers.ts";
import { type Reply, type Request, requestReply } from "../../core/models/reply.ts";
import { count } from "../../core/text.ts";
import type { HeldJob } from "../jobs/held-job.ts";
import type { Journal } from "../jobs/journal.ts";

const MAX_RETRIES: Record<string, number> = { model_rate_limit: 10, model_unavailable: 6 };
const USUAL_RETRIES = 3;
const FIRST_WAIT_MS = 500;
const MAX_WAIT_MS = 60_000;

export interface Question extends Pick<Request, "messages" | "tools" | "signal" | "maxOutputTokens" | "onText"> {
  position?: number;
  thread?: string;
  quiet?: boolean;
  onRestart?(): void;
}

/** Until when each model has asked to be left alone. Every task on this worker honours it. */
const pausedUntil = new Map<string, number>();

/** Every model call of an attempt goes through here, which holds the key, the budgets and the retries. */
export class Gateway {
  readonly contextWindow: number = 128_000;
  readonly maxOutputTokens: number = 8192;
  private steps = 0;
  private tokens = 0;

  constructor(
    private readonly opened: Model,
    private readonly config: Config,
    private readonly journal: Journal,
  ) {}

  static async open(core: Core, job: HeldJob): Promise<Gateway> {
    const { models } = job.run.task;
    const connection = await core.connections.requireModel(models[((job.attempt?.number ?? 1) - 1) % models.length]);
    return new Gateway(await openModel(connection), core.config, job.journal);
  }

  get model(): string {
    return this.opened.connection.model;
  }

  async share(_share: { model?: string; fraction: number }): Promise<Gateway> {
    return this;
  }

  async ask(request: Question): Promise<Reply> {
    const { maxSteps, maxTokens } = this.config;
    if (this.steps >= maxSteps) throw overBudget("step", count(maxSteps, "step"), "DRYDOCK_MAX_STEPS");
    if (this.tokens >= maxTokens) throw overBudget("token", count(maxTokens, "token"), "DRYDOCK_MAX_TOKENS");

    const reply = await this.askWithRetries(request);
    this.steps++;
    this.tokens += reply.usage.inputTokens + reply.usage.outputTokens;
    const { position, thread } = request;
    this.journal.event({ type: "model_call", model: this.model, ...reply.usage, cost: null, position, thread });
    return reply;
  }

  private async askWithRetries(request: Question): Promise<Reply> {
    const { model: name } = this.opened.connection;
    const onText = (text: string): void => {
      if (!request.quiet) this.journal.event({ type: "text", text, thread: request.thread });
      request.onText?.(text);
    };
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
        return await requestReply(this.opened, { ...request, idleSeconds: this.config.modelIdleSeconds, onText });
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
        request.onRestart?.();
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
