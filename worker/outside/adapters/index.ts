import type { AgentName } from "../../../protocol/task.ts";
import type { Adapter } from "./adapter.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { opencode } from "./opencode.ts";

export type OutsideAgentName = Exclude<AgentName, "drydock">;

export const ADAPTERS: Record<OutsideAgentName, Adapter> = { codex, "claude-code": claudeCode, opencode };
