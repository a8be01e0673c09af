import { TERMINAL_WANTED } from "../../core/database/wakeups.ts";
import type { Stoppable } from "../../core/periodic.ts";
import type { Worker } from "../worker.ts";
import { TerminalSession } from "./session.ts";

/** Offers to serve each terminal that is asked for, while this worker has room. The first worker to offer gets it. */
export function serveTerminals(worker: Worker): Stoppable {
  const { wakeups, config } = worker.core;
  const sessions = new Map<TerminalSession, Promise<unknown>>();
  const offer = (id: string): void => {
    if (sessions.size >= config.maxTerminals) return;
    const session = new TerminalSession(worker, id);
    sessions.set(
      session,
      session.serve().finally(() => sessions.delete(session)),
    );
  };
  wakeups.on(TERMINAL_WANTED, offer);
  return {
    async stop() {
      wakeups.off(TERMINAL_WANTED, offer);
      for (const session of sessions.keys()) session.end("The worker is shutting down.");
      await Promise.all(sessions.values());
    },
  };
}
