import { Code, ListOrdered, MessageCircleQuestion } from "lucide-react";
import type { Mode } from "../../protocol/task.ts";
import { entriesOf } from "./entries.ts";

export const MODES = {
  code: { label: "Code", hint: "Changes the code, and opens a pull request", icon: Code },
  plan: { label: "Plan", hint: "Writes a plan, and waits for your approval", icon: ListOrdered },
  ask: { label: "Ask", hint: "Answers, and changes nothing", icon: MessageCircleQuestion },
} satisfies Record<Mode, unknown>;

/** For a menu that chooses one. */
export function modeItems(chosen: Mode, choose: (mode: Mode) => void) {
  return entriesOf(MODES).map(([mode, look]) => ({
    ...look,
    checked: mode === chosen,
    run: () => choose(mode),
  }));
}
