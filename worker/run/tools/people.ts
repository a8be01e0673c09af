// Tools with which an agent keeps people informed, or asks them.
import { z } from "zod";
import { Wait } from "../../../core/failure.ts";
import { defineTool } from "../tool.ts";

export const PLAN_TOOL = "update_plan";

const Step = z.object({ step: z.string(), status: z.enum(["pending", "in_progress", "completed"]) });

/** The dashboard shows the call's arguments, so there is nothing to keep. */
export const planTool = defineTool(
  PLAN_TOOL,
  "Shows people your steps. Use it for longer work, and keep it current.",
  z.object({ steps: z.array(Step).max(50) }),
  () => "Noted.",
);

export const questionTool = defineTool(
  "ask_user",
  "Asks a person, and waits, perhaps for hours. Only for a choice that you cannot make and that is costly to get wrong.",
  z.object({ question: z.string().min(1).max(4000), options: z.array(z.string().max(200)).max(8).optional() }),
  () => "Asked. The answer follows as a message.",
  ({ question, options = [] }) =>
    new Wait("question", [question, ...options.map((option) => `- ${option}`)].join("\n")),
);
