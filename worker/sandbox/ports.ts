import { setMaxListeners } from "node:events";
import type { Server } from "node:http";
import type { Channel } from "./channel.ts";

/** Hands the connections to a sandbox's port to a server that listens nowhere. Returns the way to cut them all off. */
export function servePort(channel: Channel, port: number, server: Server, maxConnections: number): () => void {
  const cut = new AbortController();
  setMaxListeners(0, cut.signal);
  const open = new Set<Promise<unknown>>();
  const accept = async (): Promise<void> => {
    for (;;) {
      if (open.size >= maxConnections) await Promise.race(open);
      const connection = await channel.nextConnection(port, cut.signal);
      const closed: Promise<unknown> = new Promise((resolve) => connection.once("close", resolve)).then(() =>
        open.delete(closed),
      );
      open.add(closed);
      server.emit("connection", connection);
    }
  };
  // It ends when the channel does, and whoever uses the sandbox hears of that.
  accept().catch(() => {});
  return () => cut.abort();
}
