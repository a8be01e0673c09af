import { chat } from "../wires/chat.ts";
import { type Adapter, PACKAGE } from "./adapter.ts";

const VERSION = "1.19.5";

const SWITCHED_OFF = [
  "AUTOCOMPACT",
  "AUTOUPDATE",
  "CLAUDE_CODE",
  "DEFAULT_PLUGINS",
  "EXTERNAL_SKILLS",
  "LSP_DOWNLOAD",
  "MODELS_FETCH",
  "PROJECT_CONFIG",
  "PRUNE",
];

/** No setting keeps `read` from adding the AGENTS.md of a file's folder. Drydock adds the trusted commit's. */
const INSTRUCTIONS = /(?<=\n<\/content>)\s*<system-reminder>\nInstructions from: .*/s;

export const opencode: Adapter = {
  title: "OpenCode",
  // The baseline build also runs on processors without AVX2.
  npmPackage: (arch) => `opencode-linux-${arch === "x64" ? "x64-baseline" : arch}@${VERSION}`,
  wire: chat,
  tools: ["bash", "read", "glob", "grep"],
  editingTools: ["edit", "write", "apply_patch"],

  tidy: (result) => ({ ...result, output: result.output.replace(INSTRUCTIONS, "") }),

  program({ url, modelId }) {
    const drydock = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${url}/v1`, timeout: false },
      models: { [modelId]: { modalities: { input: ["text", "image"], output: ["text"] } } },
    };
    const config = {
      provider: { drydock },
      enabled_providers: ["drydock"],
      model: `drydock/${modelId}`,
      permission: { "*": "allow", skill: "deny" },
      share: "disabled",
      snapshot: false,
      formatter: false,
      lsp: false,
    };
    return {
      // Without a title, it would ask the model for one.
      argv: [`${PACKAGE}/bin/opencode`, "run", "--pure", "--title=Drydock"],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        ...Object.fromEntries(SWITCHED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
      },
    };
  },
};
