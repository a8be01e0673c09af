import { isChosen, keepsChanges } from "../../core/tasks/modes.ts";
import { remarksOf } from "../../core/tasks/remarks.ts";
import { AgentName } from "../../protocol/task.ts";
import { knowledgeFor } from "../knowledge/knowledge.ts";
import type { Prepared } from "../prepare/prepare.ts";
import type { Channel } from "../sandbox/channel.ts";
import type { AgentContext } from "./agent.ts";
import { assignmentFor, surroundings } from "./assignment.ts";
import { type WithHarness, withOwnHarness } from "./harness.ts";
import { recordedSteering } from "./recorded-steering.ts";
import { Rules } from "./rules/rules.ts";
import { delegateTool } from "./tools/delegate.ts";
import { recallTool } from "./tools/recall.ts";

/** Gathers all that an agent is given, while its sandbox opens. */
export async function equipAgent(
  prepared: Prepared,
  opening: Promise<Channel>,
  { thread, gateway, checkpoints }: Pick<AgentContext, "thread" | "gateway" | "checkpoints">,
): Promise<AgentContext> {
  const { job, environment } = prepared;
  const { mode, permits, parent, task } = job.run;
  const [channel, assignment, knowledge, withHarness, steering] = await Promise.all([
    opening,
    assignmentFor(prepared),
    knowledgeFor(prepared, opening),
    harnessOf(AgentName.parse(task.agent)),
    recordedSteering(gateway.model, thread),
  ]);
  if (knowledge.files?.length) job.journal.event({ type: "context", files: knowledge.files });

  const permitted = permits && parent ? remarksOf(parent).awaitedCall : undefined;
  const rules = new Rules(environment.rules, { permitted, canAsk: isChosen(mode) });
  const briefing = { model: gateway.model, keepsChanges: keepsChanges(mode) };
  const context = { channel, briefing, withHarness, thread, gateway, rules, checkpoints };

  const container = [surroundings(prepared), { guidance: rules.guidance }];
  const own = { tools: [delegateTool(context, [...container, knowledge]), recallTool(thread)] };
  // What changes most often comes last, so that providers can cache the rest.
  return { ...context, capabilities: [...container, assignment, own, knowledge, steering] };
}

async function harnessOf(agent: AgentName): Promise<WithHarness> {
  return agent === "drydock" ? withOwnHarness : (await import("../outside/harness.ts")).outsideHarness(agent);
}
