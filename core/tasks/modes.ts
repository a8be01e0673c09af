import type { Row } from "../database/client.ts";

export function needsAgent(mode: Row.Mode = "code"): boolean {
  return mode !== "restate" && mode !== "check";
}

/** Whether what the agent does to the working files becomes its result. */
export function keepsChanges(mode: Row.Mode): boolean {
  return mode === "code" || mode === "triage";
}

/** The modes that people choose. A task stays in one until they choose another. */
export function isChosen(mode: Row.Mode): boolean {
  return mode === "code" || mode === "ask" || mode === "plan";
}
