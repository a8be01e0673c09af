import { createServer, type ServerHttp2Stream } from "node:http2";
import { pipeline } from "node:stream/promises";
import { jsonLine } from "../../protocol/json-lines.ts";
import { Channel } from "../../worker/sandbox/channel.ts";
import { socketPair } from "../../worker/sandbox/socket-pair.ts";

export const [STDOUT, STDERR] = [1, 2];

/** With the header that Docker puts on a container's output. */
export function framed(kind: number, bytes: Uint8Array): Buffer {
  const header = Buffer.from([kind, 0, 0, 0, 0, 0, 0, 0]);
  header.writeUInt32BE(bytes.length, 4);
  return Buffer.concat([header, bytes]);
}

export function http2Frame(type: number, flags: number, streamId: number, payload: Uint8Array = Buffer.alloc(0)) {
  const header = Buffer.alloc(9);
  header.writeUIntBE(payload.length, 0, 3);
  header.set([type, flags], 3);
  header.writeUInt32BE(streamId, 5);
  return Buffer.concat([header, payload]);
}

/** A real channel, and in a container's place a socket on which a test writes what it likes. */
export async function rawPeer() {
  const [[attached, container], inner] = await Promise.all([socketPair(), socketPair()]);
  container.on("error", () => {});
  return { channel: new Channel(attached, inner), container };
}

export const valueLine = (value: unknown) => jsonLine({ type: "value", value });

/** A stand-in for the agent that speaks sound HTTP/2. `answer` gives each stream's body. */
export async function talkingPeer(answer: (name: string) => Uint8Array | string | Iterable<Uint8Array | string>) {
  const [{ channel, container }, [near, far]] = await Promise.all([rawPeer(), socketPair()]);
  const server = createServer().on("stream", (stream: ServerHttp2Stream, headers) => {
    stream.on("error", () => {}).resume();
    if (stream.destroyed) return;
    stream.respond();
    const name = headers[":path"].slice(1);
    const body = name === "stop" ? valueLine(null) : answer(name);
    pipeline(typeof body === "string" || body instanceof Uint8Array ? [body] : body, stream).catch(() => {});
  });
  server.emit("connection", far);
  async function* frame(chunks: AsyncIterable<Buffer>) {
    for await (const chunk of chunks) yield framed(STDOUT, chunk);
  }
  pipeline(container, near).catch(() => {});
  pipeline(near, frame, container).catch(() => {});
  return channel;
}
