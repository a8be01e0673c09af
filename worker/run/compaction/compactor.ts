import { Failure } from "../../../core/failure.ts";
import type { Reply } from "../../../core/models/reply.ts";
import { estimateTokens } from "../../../core/models/tokens.ts";
import { textOf } from "../../../core/transcript/entries.ts";
import { SUMMARY_THREAD } from "../../../core/transcript/recording.ts";
import type { Gateway } from "../../models/gateway.ts";
import { Thread } from "../thread.ts";
import { type Plan, planCompaction } from "./plan.ts";
import { finishSummary, flatten, summaryInstructions, summaryWithoutModel } from "./summary.ts";

/** The reply needs room too, but a small window cannot spare all that the model could write. */
const MAX_REPLY_SHARE = 0.25;
const MARGIN = 0.9;
/** A server that reports far fewer tokens than were sent may have dropped some, or left out its cache. */
const LEAST_SCALE = 0.75;
const MAX_REFUSALS = 4;
/** The model cannot give a summary, but may well be able to go on without one. */
const NO_SUMMARY = ["context_overflow", "not_recorded", "model_empty_reply", "model_declined", "model_refused"];

/** Asks the model for a thread's next reply, and first makes room in its context where that is needed. */
export class Compactor {
  /** Real tokens for each estimated one, by the provider's last count. */
  private scale = 1;
  /** In estimated tokens. It comes down when a provider refuses what should have fitted. */
  private ceiling = Number.POSITIVE_INFINITY;

  constructor(
    private readonly thread: Thread,
    private readonly gateway: Gateway,
    private readonly signal: AbortSignal,
  ) {}

  async ask(): Promise<Reply> {
    const { context } = this.thread;
    for (let refusals = 0; ; refusals++) {
      if (context.tokens > this.limit) await this.compact();
      const estimate = context.tokens;
      try {
        const reply = await this.askIn(this.thread);
        if (reply.usage.inputTokens) this.scale = Math.max(LEAST_SCALE, reply.usage.inputTokens / estimate);
        return reply;
      } catch (error) {
        if (!(error instanceof Failure && error.code === "context_overflow") || refusals === MAX_REFUSALS) throw error;
        // The gateway may have learned the true window from the refusal, which is better than a guess.
        if (estimate <= this.limit) this.ceiling = estimate * (1 - MAX_REPLY_SHARE);
      }
    }
  }

  private get limit(): number {
    const { contextWindow, maxOutputTokens } = this.gateway;
    const room = contextWindow - Math.min(maxOutputTokens, contextWindow * MAX_REPLY_SHARE);
    return Math.min(this.ceiling, (room * MARGIN) / this.scale);
  }

  private async askIn(thread: Thread): Promise<Reply> {
    const reply = await this.gateway.ask({
      ...thread.context.request,
      position: thread.conversation.entries.length,
      thread: this.thread.id,
      quiet: thread !== this.thread,
      signal: this.signal,
    });
    thread.hear(reply);
    return reply;
  }

  private async compact(): Promise<void> {
    const { context, conversation, id } = this.thread;
    const { journal } = conversation.job;
    const tokensBefore = Math.round(context.tokens * this.scale);
    const plan = planCompaction(context.items, this.limit - estimateTokens(context.preamble), conversation.inherited);
    const { pinned, keepFrom, clip, summaryTokens } = plan;

    journal.step("Summing up the earlier steps");
    const own = conversation.entries.filter(({ thread }) => thread === id);
    const summary = finishSummary(await this.summarize(plan), own, summaryTokens);
    this.thread.add({ type: "compaction", summary, pinned, keepFrom, clip });
    const tokensAfter = Math.round(context.tokens * this.scale);
    journal.event({ type: "compaction", summary, tokensBefore, tokensAfter, thread: id });
  }

  private async summarize({ replaced, summaryTokens }: Plan): Promise<string> {
    if (replaced.every(({ isRequest }) => isRequest)) return "";
    const { conversation } = this.thread;
    const aside = new Thread(conversation, SUMMARY_THREAD + conversation.entries.length);
    aside.begin(summaryInstructions(summaryTokens), []);
    aside.tell(flatten(replaced, this.limit * MARGIN - aside.context.tokens));
    const reply = await this.askIn(aside).catch((error: unknown) => {
      if (!(error instanceof Failure && NO_SUMMARY.includes(error.code))) throw error;
    });
    return textOf(reply?.content ?? []).trim() || summaryWithoutModel(replaced, summaryTokens / 2);
  }
}
