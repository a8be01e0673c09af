import { responses } from "../wires/responses.ts";
import { type Adapter, PACKAGE, PATIENCE_MS } from "./adapter.ts";

const VERSION = "0.177.4";

/**
 * Only picks Codex's prompt and tools: the worker decides which model answers.
 * For later models Codex wraps every call in JavaScript, in which the repository's rules could see no command.
 */
const PROFILE = "gpt-5.5";

const FEATURES_OFF = ["apps", "goals", "hooks", "multi_agent", "plugins", "shell_snapshot"];

const FAILURE = /^(.*\n){0,2}(Process exited with code|Exit code:) [^0]|^(\w+ ){0,2}failed\b/;

export const codex: Adapter = {
  title: "Codex CLI",
  npmPackage: (arch) => `@openai/codex@${VERSION}-linux-${arch}`,
  wire: responses,
  tools: ["exec_command", "write_stdin", "view_image"],
  editingTools: ["apply_patch"],

  tidy: (result) => ({ ...result, isError: FAILURE.test(result.output) }),

  // What is typed into a shell is a command too.
  asOurs({ name, input }) {
    const { chars } = Object(input);
    return name === "write_stdin" && /\w/.test(chars ?? "") ? { name: "shell", input: { command: chars } } : undefined;
  },

  program({ url }) {
    const settings = {
      model_provider: "drydock",
      "model_providers.drydock.name": "Drydock",
      "model_providers.drydock.base_url": `${url}/v1`,
      "model_providers.drydock.stream_idle_timeout_ms": PATIENCE_MS,
      "model_providers.drydock.stream_max_retries": 0,
      "model_providers.drydock.request_max_retries": 0,
      "analytics.enabled": false,
      "feedback.enabled": false,
      check_for_update_on_startup: false,
      web_search: "disabled",
      // It would say that there is a network.
      include_permissions_instructions: false,
      "skills.include_instructions": false,
      project_doc_max_bytes: 0,
      // A login shell would reset the PATH that set-up made.
      allow_login_shell: false,
    };
    const flags = [
      `--model=${PROFILE}`,
      "--dangerously-bypass-approvals-and-sandbox",
      "--skip-git-repo-check",
      "--ephemeral",
      "--ignore-user-config",
      "--ignore-rules",
      '--config=projects={"/workspace"={trust_level="untrusted"}}',
      ...FEATURES_OFF.map((feature) => `--disable=${feature}`),
      ...Object.entries(settings).map(([key, value]) => `--config=${key}=${JSON.stringify(value)}`),
    ];
    return { argv: ["sh", "-c", `exec ${PACKAGE}/vendor/*/bin/codex exec "$@" -`, "codex", ...flags] };
  },
};
