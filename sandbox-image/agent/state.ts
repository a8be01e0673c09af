import { existsSync, readFileSync, writeFileSync } from "node:fs";
import type { Linked } from "../../protocol/channel.ts";
import { KIT } from "../../protocol/channel-rules.ts";

const PATH = `${KIT}/state.json`;

interface State {
  /** The commit that is checked out. */
  commit: string;
  /** Missing where the commit uses neither submodules nor LFS. `tree` is the commit's, with the submodules' files. */
  linked?: { tree: string; submodules: Linked["submodules"]; pointers: string[]; stubs: string[] };
  /** The working files as they were when the sandbox was ready: that commit, with what set-up did to it. */
  readyTree: string;
  /** What the settings and set-up's exports add to the environment. */
  env: Record<string, string>;
  mirrorEnv: Record<string, string>;
}

/** Kept in a file that only root can write, so that it travels with the snapshot. */
export const state: State = existsSync(PATH)
  ? JSON.parse(readFileSync(PATH, "utf8"))
  : { commit: "", readyTree: "", env: {}, mirrorEnv: {} };

export function saveState(): void {
  writeFileSync(PATH, JSON.stringify(state), { mode: 0o600 });
}
