import { messages } from "../wires/messages.ts";
import { type Adapter, PACKAGE, PATIENCE_MS } from "./adapter.ts";

const VERSION = "2.1.358";

const tools = ["Bash", "Read", "Glob", "Grep", "TaskStop"];
const editingTools = ["Edit", "Write"];

export const claudeCode: Adapter = {
  title: "Claude Code",
  npmPackage: (arch) => `@anthropic-ai/claude-code-linux-${arch}@${VERSION}`,
  wire: messages,
  tools,
  editingTools,

  remedy: ({ input }, output) =>
    output.includes("File has not been read yet")
      ? { name: "Read", input: { file_path: Object(input).file_path, limit: 1 } }
      : undefined,

  program: ({ url, modelId }) => ({
    argv: [
      `${PACKAGE}/claude`,
      "--print",
      `--model=${modelId}`,
      `--tools=${[...tools, ...editingTools].join()}`,
      "--dangerously-skip-permissions",
      "--no-session-persistence",
      "--safe-mode",
      "--setting-sources=",
      "--strict-mcp-config",
      "--disable-slash-commands",
    ],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: "none",
      API_TIMEOUT_MS: String(PATIENCE_MS),
      CLAUDE_ENABLE_STREAM_WATCHDOG: "0",
      CLAUDE_CODE_TOTAL_TOKENS_REMINDER: "off",
      CLAUDE_CODE_MAX_RETRIES: "0",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
      CLAUDE_CODE_ATTRIBUTION_HEADER: "0",
      // A call then does the same when a new process repeats it.
      CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_COMPACT: "1",
      ENABLE_TOOL_SEARCH: "false",
    },
  }),
};
