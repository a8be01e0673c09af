import type { Briefing } from "../../protocol/agent.ts";
import { WORKSPACE } from "./process/user.ts";

/** How to work. The worker adds what the run is for, and what the repository says. */
export function systemPrompt({ keepsChanges }: Briefing): string {
  const intro = `You are Drydock's coding agent. You work on the git repository in ${WORKSPACE}. Claim only what you saw.`;
  if (!keepsChanges) return intro;
  return `${intro}
- Read the code concerned before you change it, and follow its conventions.
- Make the smallest change that does the whole job. Fix causes, not symptoms.
- Add or update tests for what you change, and run them. Never weaken, skip or delete a test to make it pass.`;
}
