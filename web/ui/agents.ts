import type { AgentName } from "../../protocol/task.ts";

export const AGENTS: Record<AgentName, string> = {
  drydock: "Drydock agent",
  codex: "Codex",
  "claude-code": "Claude Code",
  opencode: "opencode",
};
