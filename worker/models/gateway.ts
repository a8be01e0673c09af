import { setTimeout as sleep } from "node:timers/promises";
import type { Core } from "../../core/core.ts";
import { Failure } from "../../core/failure.ts";
import { ContextOverflow, PartRefused } from "../../core/models/errors.ts";
import type { Lineup } from "../../core/models/lineup.ts";
import { type Model, openModel, requireAccess } from "../../core/models/providers.ts";
import { type Reply, type Request, requestReply, type Tokens } from "../../core/models/reply.ts";
import { type Route, routesTo } from "../../core/models/routes.ts";
import { estimateTokens } from "../../core/models/tokens.ts";
import { requireBudget } from "../../core/people/budgets.ts";
import { providerOf } from "../../protocol/connections.ts";
import type { Usage } from "../../protocol/task.ts";
import type { HeldJob } from "../jobs/held-job.ts";
import { Budget } from "./budget.ts";
import { Failover } from "./failover.ts";
import { KnownModel } from "./known-model.ts";

export { overBudget } from "./budget.ts";

export interface Question extends Pick<Request, "messages" | "tools" | "signal" | "onText"> {
  /** Where the reply will stand in the transcript. */
  position?: number;
  thread?: string;
  /** Whether the reply's text is kept out of the events. */
  quiet?: boolean;
  maxOutputTokens?: number;
  /** The call is made again, so the text so far is void. */
  onRestart?(): void;
}

interface Way extends Route {
  known: KnownModel;
  opened?: Promise<Model>;
}

interface Surroundings {
  core: Core;
  job: HeldJob;
  lineup: Lineup;
}

/** Every model call of an attempt goes through here, which holds the keys, the budgets and the retries. */
export class Gateway {
  private constructor(
    private readonly around: Surroundings,
    private readonly budget: Budget,
    private readonly ways: Way[],
    private current: Way,
  ) {}

  static async open(core: Core, job: HeldJob): Promise<Gateway> {
    const lineup = await core.connections.models();
    const { task } = job.run;
    const [own, installs] = [task.maxCost ?? Infinity, lineup.preferences.maxCost ?? Infinity];
    const budget = Budget.ofAttempt(
      { steps: core.config.maxSteps, tokens: core.config.maxTokens, cost: Math.min(own, installs) },
      own < installs ? "the maxCost of a new task" : "the cost budget in Settings (DRYDOCK_MAX_COST)",
      job.attempt,
    );
    const name = task.models[((job.attempt?.number ?? 1) - 1) % task.models.length];
    return Gateway.to(name, { core, job, lineup }, budget);
  }

  private static async to(name: string | undefined, around: Surroundings, budget: Budget): Promise<Gateway> {
    const chain = await Promise.all(around.lineup.chainFrom(name).map(KnownModel.of));
    const ways = chain.flatMap((known) => routesTo(known.connection).map((route): Way => ({ ...route, known })));
    const first = ways[0] as Way;
    // Its package loads while the sandbox starts. If it cannot be opened, the first call says so.
    connect(first).catch(() => {});
    return new Gateway(around, budget, ways, first);
  }

  /** The model now in use. */
  get model(): string {
    return this.current.connection.model;
  }

  get contextWindow(): number {
    return this.current.known.contextWindow;
  }

  get maxOutputTokens(): number {
    return this.current.known.maxOutputTokens;
  }

  /** A gateway for a subagent, with a fraction of what is left of the budgets. */
  async share({ model, fraction }: { model?: string; fraction: number }): Promise<Gateway> {
    const { all, preferences } = this.around.lineup;
    const own = (this.ways[0] as Way).connection.model;
    // A recording plays the subagents too, whichever models they once had.
    if (providerOf(own) === "replay") return Gateway.to(own, this.around, this.budget.share(fraction));
    const usual = preferences.subagentModel ?? own;
    const allowed = new Set([usual, own, ...all.map((entry) => entry.model)]);
    if (model && !allowed.has(model)) {
      throw new Failure("model_not_set", `${model} is not set up. Choose from ${[...allowed].join(", ")}.`);
    }
    const shared = await Gateway.to(model || usual, this.around, this.budget.share(fraction));
    for (const { known } of shared.ways) {
      const same = this.ways.find(({ connection }) => connection.model === known.connection.model);
      if (same) known.contextWindow = same.known.contextWindow;
    }
    return shared;
  }

  /** One step. Store the reply before awaiting anything else: it then reaches the database with its cost. */
  async ask(question: Question): Promise<Reply> {
    const { core, job } = this.around;
    const needsPrice = (await requireBudget(core.db, job.run.task)) || this.budget.limitsCost;
    const failover = new Failover(this.ways, core.coolDowns);
    const [sizedFor, askedAt] = [this.current.known, Date.now()];
    for (;;) {
      this.budget.requireRoom();
      const way = await this.nextWay(failover, question, needsPrice);
      if (way.known !== sizedFor) requireFit(way.known, question);
      const startedAt = Date.now();
      try {
        return await this.call(way, question);
      } catch (error) {
        question.signal.throwIfAborted();
        question.onRestart?.();
        const isMended = error instanceof PartRefused && way.known.leaveOut(error.part, question, askedAt);
        const failure = error instanceof PartRefused ? error.otherwise : error;
        if (!isMended && failure instanceof ContextOverflow) way.known.learnWindow(failure, question);
        const waitMs = isMended ? 0 : failover.noteFailure(way, failure, Date.now() - startedAt);
        if (failover.pick() !== way) continue;
        const reason = `${(failure as Failure).message}${isMended ? ` It is asked again without the ${error.part}.` : ""}`;
        job.journal.event({ type: "model_retry", reason, waitMs, thread: question.thread });
      }
    }
  }

  /** Waits until a route may be called. Another task may lengthen the wait, or bench the route, meanwhile. */
  private async nextWay(failover: Failover<Way>, { signal, thread }: Question, needsPrice: boolean): Promise<Way> {
    const { journal } = this.around.job;
    for (;;) {
      const way = failover.pick();
      if (needsPrice && !way.known.facts.price) {
        // A budget that cannot be counted would be no budget. Only a fallback may be passed over for that.
        if (way === this.ways[0]) throw priceUnknown(way);
        failover.skip(way, priceUnknown(way));
        continue;
      }
      if (way !== this.current) {
        const reason = failover.complaintAbout(this.current) ?? "Its cool-down is over.";
        journal.event({ type: "model_switch", from: this.current.label, to: way.label, reason, thread });
        this.current = way;
      }
      const ms = failover.msToWait(way);
      journal.step(ms ? "Waiting to call the model again" : "Thinking");
      if (!ms) return way;
      await sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }

  private async call(way: Way, question: Question): Promise<Reply> {
    const { core, job } = this.around;
    const { messages, tools, signal, position, thread } = question;
    const [shape, startedAt] = [way.known.shape(question.maxOutputTokens), Date.now()];
    const reply = await requestReply(await connect(way), {
      messages,
      tools,
      shape,
      signal,
      idleSeconds: core.config.modelIdleSeconds,
      onText: (text) => {
        if (!question.quiet) job.journal.event({ type: "text", text, thread });
        question.onText?.(text);
      },
      onWasted: (tokens) => this.charge(way, tokens, 0),
    });
    const usage = this.charge(way, reply.usage, 1);
    job.journal.event({ type: "model_call", model: way.connection.model, ...usage, position, thread, shape });
    job.journal.hurryAfter(Date.now() - startedAt);
    return reply;
  }

  private charge({ known, connection }: Way, tokens: Tokens, steps: number): Usage {
    const { inputTokens, cachedTokens, outputTokens } = tokens;
    const usage = { inputTokens, cachedTokens, outputTokens, cost: known.facts.costOf(tokens) };
    this.budget.spend({ steps, tokens: inputTokens + outputTokens, cost: usage.cost ?? 0 });
    this.around.job.journal.charge({ model: connection.model, steps, ...usage });
    return usage;
  }
}

async function connect(way: Way): Promise<Model> {
  requireAccess(way.connection);
  way.opened ??= openModel(way.endpoint);
  return way.opened;
}

/** Some servers cut a long request short without a word, so another model's is measured before it is sent. */
function requireFit({ connection, contextWindow, maxOutputTokens }: KnownModel, { messages, tools }: Question): void {
  if (estimateTokens([messages, tools]) + maxOutputTokens <= contextWindow) return;
  throw new ContextOverflow(connection.model, `it has room for ${contextWindow} tokens`, contextWindow);
}

function priceUnknown({ connection }: Route): Failure {
  const remedy = "Give its price in Settings or in DRYDOCK_MODEL_PRICE (0,0 if it is free), then retry.";
  return new Failure(
    "price_unknown",
    `There is a budget in dollars, but the price of ${connection.model} is unknown. ${remedy}`,
  );
}
