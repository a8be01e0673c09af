import type { Core } from "../../core/core.ts";
import { onDuty } from "../../core/duties.ts";
import { type Stoppable, together } from "../../core/periodic.ts";
import { startPolling } from "./hear/poll.ts";
import { handleSignal } from "./requests/handle.ts";
import { send } from "./say/send.ts";
import { workThrough } from "./tray.ts";

/** Webhooks and polling both fill the inbox. Changes to tasks fill the outbox. One orchestrator does this for all. */
export function startGitHubWork(core: Core): Stoppable {
  return onDuty(core, "github", () =>
    together(startPolling(core), workThrough(core, "inbox", handleSignal), workThrough(core, "outbox", send)),
  );
}
