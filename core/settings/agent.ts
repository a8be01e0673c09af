import { positive } from "./kinds.ts";

export const AGENT_SETTINGS = { checkpointSeconds: positive.default(60) };
