import { z } from "zod";
import { shorten } from "../../../core/text.ts";
import { type AgentContext, runAgent } from "../agent.ts";
import { SUBAGENT } from "../assignment.ts";
import { withOwnHarness } from "../harness.ts";
import { Thread } from "../thread.ts";
import { type Capability, defineTool, type WorkerTool } from "../tool.ts";
import { recallTool } from "./recall.ts";

/** Of what is left, so that the agent can always finish by itself. */
const BUDGET_SHARE = 0.5;
const MAX_REPORT_LENGTH = 20_000;

/** Subagents run one at a time, so that no two edit the files at once and every step has one place in the order. */
export function delegateTool(parent: Omit<AgentContext, "capabilities">, shared: Capability[]): WorkerTool {
  return defineTool(
    "delegate",
    "Gives a self-contained job, such as a wide search, to a subagent. It shares your files but sees only prompt, and returns a report.",
    z.object({ prompt: z.string().min(1), model: z.string().optional() }),
    async ({ prompt, model }, { id, signal }) => {
      const gateway = await parent.gateway.share({ model, fraction: BUDGET_SHARE });
      // After a restart or a wait, the thread is there already.
      const thread = new Thread(parent.thread.conversation, id);
      if (!thread.context.items.length) thread.tell(prompt);
      const briefing = { ...parent.briefing, model: gateway.model };
      const capabilities = [...shared, SUBAGENT, { tools: [recallTool(thread)] }];
      await runAgent({ ...parent, withHarness: withOwnHarness, briefing, capabilities, thread, gateway }, signal);
      return shorten(thread.answer ?? "", MAX_REPORT_LENGTH);
    },
  );
}
