import { Failure } from "../../core/failure.ts";
import type { Briefing } from "../../protocol/agent.ts";
import { Interruption } from "../jobs/held-job.ts";
import type { Gateway } from "../models/gateway.ts";
import type { Channel } from "../sandbox/channel.ts";
import { CallRunner } from "./calls.ts";
import type { Checkpoints } from "./checkpoints.ts";
import { Compactor } from "./compaction/compactor.ts";
import { type Harness, type WithHarness, withOwnHarness } from "./harness.ts";
import type { Rules } from "./rules/rules.ts";
import type { Thread } from "./thread.ts";
import { type Capability, NeedsPermission } from "./tool.ts";

const MAX_FRUITLESS_REPLIES = 4;
const CUT_OFF = "Your reply was cut off at the output limit, and does not count. Give it again, whole but shorter.";
const INTERRUPTED = "The run was interrupted before this call finished. Check what it did before you go on.";
const RESTARTED =
  "Your container was replaced. The working files were restored, but processes, ignored files and files outside the repository may be gone.";

export interface AgentContext {
  channel: Channel;
  briefing: Briefing;
  withHarness: WithHarness;
  capabilities: Capability[];
  thread: Thread;
  gateway: Gateway;
  rules: Rules;
  checkpoints: Checkpoints;
}

/**
 * Serves an agent until the model has answered all that was said to it, or throws a `Wait` if it needs a person.
 * All of its state is in the transcript, so it can begin at any step.
 */
export function runAgent(context: AgentContext, signal: AbortSignal): Promise<void> {
  const { channel, briefing } = context;
  return context.withHarness(channel, briefing, signal, async (harness) => {
    const { thread, capabilities, checkpoints } = context;
    const { conversation } = thread;
    const calls = new CallRunner(context, harness, signal);
    const compactor = new Compactor(thread, context.gateway, signal);
    const system = [harness.system, ...capabilities.map(({ guidance }) => guidance)].filter(Boolean).join("\n\n");
    const tools = calls.specs.map((spec) => ({ type: "function" as const, ...spec }));

    const wasBehind = checkpoints.isBehind;
    if (wasBehind) await catchUp(context, harness, signal);
    try {
      await calls.answerOpen();
      thread.begin(system, tools);
      if (wasBehind && thread.answer === undefined) thread.tell(RESTARTED);

      for (let fruitless = 0; fruitless < MAX_FRUITLESS_REPLIES; ) {
        await Promise.all([conversation.readMessages(thread), conversation.job.journal.keepPace()]);
        for (const capability of capabilities) await capability.beforeStep?.();
        if (thread.answer !== undefined) return;

        const reply = await checkpoints.during(() => compactor.ask());
        if (reply.cutOff && thread.answer !== undefined) thread.tell(CUT_OFF);
        fruitless = reply.cutOff || reply.brokenCalls.size ? fruitless + 1 : 0;
        await calls.answerOpen();
      }
      throw new Failure(
        "model_incoherent",
        `${MAX_FRUITLESS_REPLIES} replies in a row were cut off or held broken tool calls. Try another model.`,
      );
    } catch (error) {
      // A call whose effects are lost with the sandbox stays open, so that whoever takes over runs it again.
      const isStorable = channel.isOpen && !conversation.job.isLost;
      const isHandedOver = signal.reason instanceof Interruption && signal.reason.kind === "stopped";
      const goesOn = error instanceof NeedsPermission || (isHandedOver && thread.hasSubagentAtWork);
      if (isStorable && !goesOn) thread.abandonCalls(INTERRUPTED);
      throw error;
    }
  });
}

/** Runs the calls since the last checkpoint again in a new sandbox, and calls no model. */
export function restoreFiles(context: AgentContext, signal: AbortSignal): Promise<void> {
  return context.withHarness(context.channel, context.briefing, signal, (harness) => catchUp(context, harness, signal));
}

function catchUp(context: AgentContext, harness: Harness, signal: AbortSignal): Promise<void> {
  const { channel, briefing, checkpoints } = context;
  const here = new CallRunner(context, harness, signal);
  return checkpoints.catchUp(harness, here, (use) => withOwnHarness(channel, briefing, signal, use));
}
