import { count } from "../../core/text.ts";
import type { CallRunner } from "./calls.ts";
import type { Conversation } from "./conversation.ts";
import type { Harness, WithHarness } from "./harness.ts";

/**
 * Lets an attempt whose worker or sandbox died go on from its last step. The transcript is stored step by step. The files are
 * stored now and then, and a new sandbox runs the calls since then again, which needs no model.
 */
export class Checkpoints {
  /** Whether the sandbox has yet to catch up with the transcript. */
  isBehind: boolean;
  private storedAt: number;

  constructor(
    private readonly conversation: Conversation,
    /** How much of the transcript the stored files reflect. */
    private position: number,
    private readonly intervalMs: number,
    private readonly store: () => Promise<unknown>,
  ) {
    this.isBehind = conversation.job.wasTakenOver && conversation.hasOwn("reply", "result");
    // A command that was allowed once is not to be run again, so its effects are stored at the first chance.
    this.storedAt = conversation.job.run.permits ? 0 : Date.now();
  }

  /** The files are stored while the model thinks: nothing edits them then, and nobody waits for it. */
  async during<Value>(modelCall: () => Promise<Value>): Promise<Value> {
    const isDue = Date.now() - this.storedAt >= this.intervalMs && this.callsSince().length > 0;
    if (!isDue) return modelCall();
    // If this fails the last checkpoint stands, and storing the result will name the cause.
    const stored = this.store()
      .catch(() => {})
      .then(() => this.moveOn());
    return modelCall().finally(() => stored);
  }

  /** Notes that the files are stored as they are now. */
  moveOn(): void {
    this.storedAt = Date.now();
    this.position = this.conversation.entries.length;
  }

  /** The calls whose effects the stored files lack. */
  callsSince(): ReturnType<Conversation["answeredSince"]> {
    return this.conversation.answeredSince(this.position);
  }

  /**
   * Brings a new sandbox's files up to the transcript.
   * An outside agent does not know a subagent's tools, so each call goes to the kind of harness that first ran it.
   */
  async catchUp(
    harness: Harness,
    here: Pick<CallRunner, "redo">,
    asSubagent: (use: Parameters<WithHarness>[3]) => Promise<void>,
  ): Promise<void> {
    const { journal } = this.conversation.job;
    journal.step("Restoring the files");
    const calls = this.callsSince().filter(({ result }) => result.ranInSandbox);
    for (const { call, result } of calls) {
      const redo = async (runner: Harness): Promise<void> => {
        for await (const _ of runner.run([call]));
      };
      await (here.redo(call, result.callId) ?? (result.thread ? asSubagent(redo) : redo(harness)));
    }
    const redone = calls.length ? `, by running ${count(calls.length, "call")} again` : "";
    journal.notice("info", `The files were restored to the agent's last step${redone}.`);
    this.isBehind = false;
  }
}
