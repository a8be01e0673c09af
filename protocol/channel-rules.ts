// Kept apart from the channel's schemas, so that a sandbox starts without building them.

/** The agent, its Node and the programs that it needs. All of it is copied into whatever image is used. */
export const KIT = "/opt/drydock";
export const AGENT_PATH = `${KIT}/agent.cjs`;
export const USER_HOME = "/home/agent";
/** The certificates that the worker trusts, for Java. There only if it trusts more than the usual ones. */
export const KEYSTORE = `${USER_HOME}/.certificates/trusted.jks`;
/** Below the ports that the kernel hands out, and none that a repository's own servers are likely to want. */
export const PROXY_PORT = 31_280;
/** Where `openPort` listens. Unlike 127.0.0.1, it never goes through the proxy. */
export const PORT_ADDRESS = "127.0.0.2";
export const CHANNEL_WINDOW_BYTES = 1 << 20;
export const MAX_MESSAGE_CHARACTERS = 8 << 20;
/** A script's output keeps this much of its start, and as much of its end. */
export const LOG_EDGE_BYTES = 512 << 10;
export const MAX_INPUTS_LENGTH = 32 << 10;
export const STDERR_TAIL_BYTES = 4000;
