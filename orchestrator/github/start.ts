import type { Core } from "../../core/core.ts";
import type { Stoppable } from "../../core/periodic.ts";
import { startPolling } from "./hear/poll.ts";
import { handleSignal } from "./requests/handle.ts";
import { send } from "./say/send.ts";
import { workThrough } from "./tray.ts";

/** Webhooks and polling both fill the inbox. Changes to tasks fill the outbox. */
export function startGitHubWork(core: Core): Stoppable {
  const parts = [startPolling(core), workThrough(core, "inbox", handleSignal), workThrough(core, "outbox", send)];
  return { stop: async () => void (await Promise.all(parts.map((part) => part.stop()))) };
}
