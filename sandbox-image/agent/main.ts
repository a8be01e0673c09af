// The sandbox's first process. It runs as root with three capabilities, and does everything else as the user.
import { createServer } from "node:http2";
import { Duplex } from "node:stream";
import { AGENT_PATH, CHANNEL_WINDOW_BYTES } from "../../protocol/channel.ts";
import { serve } from "./serve.ts";

// It kills every other process when it is asked to, which must never happen on a host.
if (process.argv[1] !== AGENT_PATH) throw new Error("This program runs only inside a Drydock sandbox.");

const server = createServer({ settings: { initialWindowSize: CHANNEL_WINDOW_BYTES }, maxSessionMemory: 256 });
server.on("session", (session) => session.setLocalWindowSize(2 ** 30));
server.on("stream", (stream, headers) => serve(stream, headers[":path"]?.slice(1) ?? ""));
server.emit("connection", Duplex.from({ readable: process.stdin, writable: process.stdout }));

// A worker that dies closes stdin. Exiting then ends the container, and Docker removes it.
process.stdin.on("end", () => process.exit());
