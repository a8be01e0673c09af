// Each peer has its defaults, but for the model's address and whatever would wait for a network.
import { copyFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "shell-quote";
import { temporaryFolder } from "../support/folders.ts";
import type { Repo } from "../support/git.ts";
import { image, install, PACKAGES } from "./downloads.ts";
import { PEER_MODEL_URL } from "./relay.ts";

const HOME = "/home/agent";
export const MODEL = "scripted";

interface Agent {
  /** In node_modules. A native program is run directly, which spares it npm's launcher. */
  program: string;
  /** The prompt follows these. */
  args: string[];
  settings: { path: string; lines: string[] };
  env?: string[];
}

export const AGENTS = {
  codex: {
    program: "@openai/codex-linux-*/vendor/*/bin/codex",
    args: ["exec", "--dangerously-bypass-approvals-and-sandbox", "--json"],
    settings: {
      path: ".codex/config.toml",
      lines: [
        `model = "${MODEL}"`,
        'model_provider = "bench"',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "feedback.enabled = false",
        "features.plugins = false", // It would fetch their catalogue at each start.
        `model_providers.bench = { name = "bench", base_url = "${PEER_MODEL_URL}", wire_api = "responses" }`,
      ],
    },
  },
  pi: {
    program: ".bin/pi",
    args: ["--provider", "bench", "--model", MODEL, "-p"],
    settings: {
      path: ".pi/agent/models.json",
      lines: [
        JSON.stringify({
          providers: {
            bench: { baseUrl: PEER_MODEL_URL, api: "openai-completions", apiKey: "none", models: [{ id: MODEL }] },
          },
        }),
      ],
    },
    env: ["PI_OFFLINE=1"],
  },
  opencode: {
    program: `opencode-linux-${process.arch}/bin/opencode`,
    // With a title, it does not ask the model for one.
    args: ["run", "--title", "Count", "--model", `bench/${MODEL}`],
    settings: {
      path: ".config/opencode/opencode.json",
      lines: [
        JSON.stringify({
          autoupdate: false,
          share: "disabled",
          provider: {
            bench: { npm: "@ai-sdk/openai-compatible", options: { baseURL: PEER_MODEL_URL }, models: { [MODEL]: {} } },
          },
        }),
      ],
    },
    env: [
      "OPENCODE_DISABLE_MODELS_FETCH=1",
      "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
      "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
      "npm_config_offline=true", // It installs its plugin package at each start, and would retry.
    ],
  },
} satisfies Record<string, Agent>;

export type AgentName = keyof typeof AGENTS;

/** Drydock's base, with the Node that runs Drydock and a clone of the repository. */
export function commonImage(base: string, repo: Repo): Promise<string> {
  const dockerfile = [
    `FROM ${base}`,
    "RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates git procps ripgrep",
    `LABEL node=${process.version} tree=${repo.git("rev-parse", "HEAD^{tree}")}`,
    "COPY node /usr/local/bin/node",
    "COPY clone /workspace",
    "RUN git config --system user.name agent && git config --system user.email agent@example.com",
    `ENV HOME=${HOME} SHELL=/bin/bash LANG=C.UTF-8`,
    "WORKDIR /workspace",
  ];
  return image("common", dockerfile, async () => {
    const context = temporaryFolder("context");
    copyFileSync(process.execPath, join(context, "node"));
    repo.git("clone", "--quiet", ".", join(context, "clone"));
    return context;
  });
}

export async function agentImage(name: AgentName, common: string): Promise<string> {
  const { program, settings, env = [] }: Agent = AGENTS[name];
  const copy = [`FROM ${common}`, `LABEL package=${PACKAGES[name]}`, "COPY node_modules /opt/node_modules"];
  const installed = await image(`${name}-package`, copy, () => install(PACKAGES[name]));
  const file = join(HOME, settings.path);
  return image(name, [
    `FROM ${installed}`,
    `RUN ln -s /opt/node_modules/${program} /usr/local/bin/${name} && mkdir -p ${dirname(file)} \\`,
    ` && printf '%s\\n' ${quote(settings.lines)} > ${file} && chmod -R a+rwX ${HOME}`,
    ...env.map((variable) => `ENV ${variable}`),
  ]);
}

/** As Sandcastle's template has it, but for the signal: `sleep` ignores SIGTERM, which would cost each task 10 s. */
export async function sandcastleImage(common: string): Promise<string> {
  const codex = await agentImage("codex", common);
  return image("sandcastle", [`FROM ${codex}`, "STOPSIGNAL SIGKILL", 'ENTRYPOINT ["sleep", "infinity"]']);
}
