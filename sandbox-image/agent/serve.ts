import type { IncomingHttpHeaders, ServerHttp2Stream } from "node:http2";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { CallMessage, Calls, StreamName } from "../../protocol/channel.ts";
import { jsonLine } from "../../protocol/json-lines.ts";
import { runAgent } from "./loop.ts";
import { runScript } from "./process/script.ts";
import { killUserProcesses, streamProgram } from "./process/user.ts";
import { serveProgram } from "./program.ts";
import { beginSetup, configure, endSetup, runAsRoot } from "./setup/setup.ts";
import { acceptConnection, listen, openPort } from "./tunnel.ts";
import { capture, leftOutPatch, resultPack } from "./workspace/capture.ts";
import { baseline, checkout, clone, receiveObjects, seal } from "./workspace/checkout.ts";
import { freeIndex } from "./workspace/index-refresh.ts";
import { receiveLfsObject } from "./workspace/lfs.ts";

interface CallContext {
  signal: AbortSignal;
  onOutput(text: string): void;
}

type Handlers = {
  [Name in keyof Calls]: (
    request: Parameters<Calls[Name]>[0],
    context: CallContext,
  ) => Promise<ReturnType<Calls[Name]> extends null ? unknown : ReturnType<Calls[Name]>>;
};

const calls: Handlers = {
  clone,
  run: runScript,
  runAsRoot,
  configure,
  beginSetup,
  endSetup,
  checkout,
  baseline,
  listen,
  openPort,
  stop: killUserProcesses,
  seal: () => killUserProcesses().then(seal),
  capture: async ({ stopProcesses }) => {
    if (stopProcesses) await killUserProcesses();
    await freeIndex();
    return capture();
  },
};

type StreamHandler = (stream: ServerHttp2Stream, signal: AbortSignal, headers: IncomingHttpHeaders) => Promise<void>;

const streams: Record<StreamName, StreamHandler> = {
  objects: (stream) => answer(stream, () => receiveObjects(stream)),
  lfs: (stream) => answer(stream, () => receiveLfsObject(stream)),
  result: (stream) => download(stream, resultPack()),
  "left-out": (stream) => download(stream, leftOutPatch()),
  stdout: async (stream) => download(stream, streamProgram((await requestOf(stream)) as string[])),
  tunnel: acceptConnection,
  program: serveProgram,
  agent: runAgent,
};

/** Handles one stream of the channel. The worker cancels work by closing its stream. */
export function serve(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void {
  const name = headers[":path"]?.slice(1) ?? "";
  const closed = new AbortController();
  stream.on("close", () => closed.abort()).on("error", () => {});
  const { signal } = closed;

  const call = async (): Promise<unknown> => {
    const request = await requestOf(stream);
    const onOutput = (text: string): void => send(stream, { type: "output", text });
    return calls[name as keyof Calls](request as never, { signal, onOutput });
  };
  const handled = name in streams ? streams[name as StreamName](stream, signal, headers) : answer(stream, call);
  handled.catch((error: Error) => {
    if (!stream.closed) console.error(error.message);
    stream.destroy(error);
  });
}

function requestOf(stream: ServerHttp2Stream): Promise<unknown> {
  return json(stream.iterator({ destroyOnReturn: false }));
}

async function answer(stream: ServerHttp2Stream, work: () => Promise<unknown>): Promise<void> {
  stream.respond();
  try {
    send(stream, { type: "value", value: (await work()) ?? null });
  } catch (error) {
    send(stream, { type: "error", message: (error as Error).message.slice(0, 4000) });
  }
  stream.end();
}

function send(stream: ServerHttp2Stream, message: CallMessage): void {
  if (stream.writable) stream.write(jsonLine(message));
}

async function download(stream: ServerHttp2Stream, bytes: AsyncIterable<Buffer>): Promise<void> {
  stream.respond();
  await pipeline(bytes, stream.resume());
}
