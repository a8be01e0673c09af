// The sandbox's first process. It runs as root with three capabilities, and does everything else as the user.
import { writeFileSync } from "node:fs";
import { createServer } from "node:http2";
import { networkInterfaces } from "node:os";
import { Duplex } from "node:stream";
import { AGENT_PATH, CHANNEL_WINDOW_BYTES } from "../../protocol/channel-rules.ts";
import { serve } from "./serve.ts";

// It kills every other process when it is asked to, which must never happen on a host.
if (process.argv[1] !== AGENT_PATH) throw new Error("This program runs only inside a Drydock sandbox.");

if (
  Object.values(networkInterfaces())
    .flat()
    .some((address) => !address?.internal)
) {
  throw new Error("The engine gave this container a network, although it was told not to.");
}
// Docker leaves this empty when it sets up no network.
writeFileSync("/etc/hosts", "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n");

const server = createServer({ settings: { initialWindowSize: CHANNEL_WINDOW_BYTES }, maxSessionMemory: 256 });
server.on("session", (session) => session.setLocalWindowSize(2 ** 30));
server.on("stream", serve);
server.emit("connection", Duplex.from({ readable: process.stdin, writable: process.stdout }));

// A worker that dies closes stdin. Exiting then ends the container, and Docker removes it.
process.stdin.on("end", () => process.exit());
