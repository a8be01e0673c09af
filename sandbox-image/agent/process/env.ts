import { KIT, USER_HOME } from "../../../protocol/channel-rules.ts";
import { state } from "../state.ts";

type Variables = Record<string, string>;

/** Nothing may wait for a person: no pager, editor or prompt. */
const UNATTENDED = {
  CI: "true",
  TERM: "dumb",
  PAGER: "cat",
  GIT_PAGER: "cat",
  EDITOR: "false",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  DEBIAN_FRONTEND: "noninteractive",
  npm_config_update_notifier: "false",
  npm_config_audit: "false",
  npm_config_fund: "false",
  PIP_DISABLE_PIP_VERSION_CHECK: "1",
};

/** With these, tools use what set-up cached or fail at once, where they would retry for minutes. */
const OFFLINE = {
  npm_config_offline: "true",
  pnpm_config_offline: "true",
  YARN_ENABLE_NETWORK: "0",
  COREPACK_ENABLE_NETWORK: "0",
  PIP_NO_INDEX: "1",
  UV_OFFLINE: "1",
  GOPROXY: "off",
  CARGO_NET_OFFLINE: "true",
  MAVEN_ARGS: "--offline",
};

const IMAGE_PATH = process.env.PATH ?? "/usr/local/bin:/usr/bin:/bin";
const BASE = { ...process.env, ...UNATTENDED, HOME: USER_HOME, USER: "agent", LANG: "C.UTF-8" };

/** For the agent's own helpers, which need the kit's git whatever the image has. */
export const HELPER_ENV = { ...BASE, PATH: `${KIT}/bin:${IMAGE_PATH}`, GIT_EXEC_PATH: `${KIT}/bin` };

/** For commands the kit comes last, and only fills in what the image lacks. */
const COMMAND_ENV = {
  ...BASE,
  PATH: `${USER_HOME}/.local/bin:${IMAGE_PATH}:${KIT}/bin`,
  npm_config_prefix: `${USER_HOME}/.local`,
};

let network = { variables: {} as Variables, online: false };

/** These hold for this container alone, and stay out of its snapshot. */
export function setNetworkEnv(variables: Variables, online: boolean): void {
  network = { variables, online };
}

/** What set-up alone is given. */
export const secrets: Variables = {};

export function commandEnv(): NodeJS.ProcessEnv {
  const offline = network.online ? {} : OFFLINE;
  return { ...COMMAND_ENV, ...state.mirrorEnv, ...offline, ...state.env, ...network.variables, ...secrets };
}
