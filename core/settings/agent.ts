export const AGENT_SETTINGS = {};
