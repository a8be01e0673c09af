import { once } from "node:events";
import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants } from "node:http2";
import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { MINUTE_MS, withDeadline } from "../../core/deadline.ts";
import { Failure, messageOf } from "../../core/failure.ts";
import {
  CallMessage,
  type Calls,
  Capture,
  CHANNEL_WINDOW_BYTES,
  Holdings,
  LOG_EDGE_BYTES,
  MAX_MESSAGE_CHARACTERS,
  type Program,
  ScriptEnd,
  SetupEnd,
  type StreamName,
} from "../../protocol/channel.ts";
import { readJsonLines } from "../../protocol/json-lines.ts";
import { Allowance } from "./allowance.ts";
import { stdoutOf } from "./frames.ts";
import { expectedFrames } from "./http2-gate.ts";
import { flooded } from "./overrun.ts";
import { RunningProgram } from "./program.ts";
import { letEnd, Resets } from "./resets.ts";
import { parseUntrusted } from "./untrusted.ts";

const CALL_DEADLINE_MS = 10 * MINUTE_MS;
const MAX_OUTPUT_CHARACTERS = 2 * LOG_EDGE_BYTES + 1000;

/** All that a halted sandbox is still asked: to stop, and to hand over its work. */
const SALVAGE = ["stop", "capture", "result", "left-out", "stdout"];
const STOP_DEADLINE_MS = 30_000;

const ANSWERS: { [Name in keyof Calls]: z.ZodType<ReturnType<Calls[Name]>> } = {
  clone: z.null(),
  run: ScriptEnd,
  runAsRoot: ScriptEnd,
  configure: z.null(),
  beginSetup: z.null(),
  endSetup: SetupEnd,
  capture: Capture,
  seal: z.null(),
  checkout: Holdings.nullable(),
  baseline: z.null(),
  stop: z.null(),
  listen: z.null(),
  openPort: z.int().min(1).max(65_535),
};

export interface CallOptions {
  signal?: AbortSignal;
  onOutput?(text: string): void;
}

/** The worker's end of a sandbox's stdin and stdout. All that comes out of it is checked and bounded. */
export class Channel {
  /** Set by the container's watch, which may know better why an exchange failed. */
  explain = async (error: unknown): Promise<unknown> => error;
  private readonly session: ClientHttp2Session;
  private readonly allowance = new Allowance(() => (this.haltedFor ? this.close() : this.halt(flooded())));
  private readonly resets = new Resets();
  private readonly haltable = new Set<ClientHttp2Stream>();
  private haltedFor: Failure | undefined;
  private lastWords = "";

  constructor(
    private readonly attached: Duplex,
    [socket, relay]: [Socket, Socket],
  ) {
    const stdout = stdoutOf(this.allowance.meter(attached), (bytes) => {
      this.lastWords = (this.lastWords + bytes.toString()).slice(-1000);
    });
    const close = (): void => this.close();
    const frames = expectedFrames(stdout, (header) => {
      this.haltedFor ??= brokeProtocol(`a frame with the header ${header.toString("hex")}`);
      close();
    });
    pipeline(frames, relay, attached).then(close, close);
    this.session = connect("http://sandbox", {
      createConnection: () => socket,
      settings: { enablePush: false, initialWindowSize: CHANNEL_WINDOW_BYTES },
      maxSessionMemory: 256,
    });
    // Each stream's own window bounds memory. A shared one would let a stalled download hold up the rest.
    this.session.once("connect", () => this.session.destroyed || this.session.setLocalWindowSize(2 ** 30));
    for (const part of [attached, socket, this.session]) part.on("error", close).on("close", close);
  }

  call<Name extends keyof Calls>(
    name: Name,
    request: Parameters<Calls[Name]>[0],
    options: CallOptions = {},
  ): Promise<ReturnType<Calls[Name]>> {
    // Scripts bring deadlines of their own.
    return this.exchange(
      name,
      name.startsWith("run") ? Number.POSITIVE_INFINITY : CALL_DEADLINE_MS,
      options.signal,
      (stream) => this.answer(stream.end(JSON.stringify(request)), ANSWERS[name], options.onOutput),
    );
  }

  sendObjects(pack: AsyncIterable<Buffer>, signal: AbortSignal): Promise<void> {
    return this.upload("objects", pack, signal);
  }

  async upload(name: "objects" | "lfs", bytes: AsyncIterable<Buffer>, signal: AbortSignal): Promise<void> {
    await this.exchange(name, CALL_DEADLINE_MS, signal, (stream) =>
      Promise.all([this.answer(stream, z.null()), pipeline(bytes, stream)]),
    );
  }

  /** Hands a download to `read`, and cuts it off once it passes `maxBytes`. */
  download<Value>(
    source: "result" | "left-out" | { stdoutOf: string[] },
    maxBytes: number,
    read: (bytes: AsyncIterable<Buffer>) => Promise<Value>,
  ): Promise<Value> {
    const [name, request] =
      typeof source === "string" ? [source] : (["stdout", JSON.stringify(source.stdoutOf)] as const);
    return this.exchange(name, CALL_DEADLINE_MS, undefined, async (stream) => {
      let total = 0;
      async function* bounded(): AsyncGenerator<Buffer> {
        for await (const chunk of stream.end(request) as AsyncIterable<Buffer>) {
          total += chunk.length;
          if (total > maxBytes) throw new DownloadTooLarge();
          yield chunk;
        }
      }
      return read(bounded()).catch((error: unknown) =>
        Promise.reject(total > maxBytes ? new DownloadTooLarge() : error),
      );
    });
  }

  /** Waits until a command connects to the port. Rejects once the sandbox is gone. The signal ends the connection. */
  async nextConnection(port: number, signal: AbortSignal): Promise<Duplex> {
    await this.resets.pace();
    const stream = this.open("tunnel", signal, { port });
    await Promise.race([once(stream, "response"), once(stream, "close").then(() => Promise.reject(this.lost()))]);
    this.allowance.noteConnection();
    // Not the stream itself: on Node 20, a batch of writes that ends in an empty one sends freed memory.
    return Duplex.from({ readable: stream, writable: stream });
  }

  /** Starts a program as the user, in the workspace. Destroying what this returns kills it, with its children. */
  spawn(program: Program, signal?: AbortSignal): RunningProgram {
    const headers = { program: Buffer.from(JSON.stringify(program)).toString("base64") };
    return new RunningProgram(this.open("program", undefined, headers), () => this.lost(), signal);
  }

  /** Opens a stream for `talk`, and closes it after, which stops whatever the sandbox was doing for it. */
  exchange<Value>(
    name: keyof Calls | StreamName,
    deadlineMs: number,
    signal: AbortSignal | undefined,
    talk: (stream: ClientHttp2Stream) => Promise<Value>,
  ): Promise<Value> {
    const stuck = (): Failure =>
      new Failure("sandbox_stuck", `The sandbox did not finish "${name}" in time. Retry the task.`);
    return withDeadline(signal, deadlineMs, stuck, async (limit) => {
      const stream = this.open(name, limit);
      try {
        const value = await talk(stream);
        if (this.haltedFor && !SALVAGE.includes(name)) throw this.haltedFor;
        if (stream.writableEnded) letEnd(stream);
        else stream.close(constants.NGHTTP2_CANCEL);
        return value;
      } catch (error) {
        stream.close(constants.NGHTTP2_CANCEL);
        throw limit.aborted || this.haltedFor ? error : await this.explain(error);
      }
    });
  }

  /** Yields messages until the caller stops. The stream's ending first is a failure. */
  async *messages<Message>(stream: ClientHttp2Stream, schema: z.ZodType<Message>): AsyncGenerator<Message, never> {
    try {
      const chunks = stream.iterator({ destroyOnReturn: false });
      for await (const line of readJsonLines(chunks, MAX_MESSAGE_CHARACTERS)) yield parseUntrusted(schema, line);
    } catch (error) {
      if (!stream.destroyed) throw brokeProtocol(messageOf(error));
    }
    throw this.lost();
  }

  get isOpen(): boolean {
    return !this.session.destroyed && !this.session.closed;
  }

  /** Kills the sandbox's commands, and fails all that uses it with `cause`. Its work can still be collected. */
  halt(cause: Failure): void {
    if (this.haltedFor) return;
    this.haltedFor = cause;
    for (const stream of this.haltable) stream.destroy(cause);
    this.call("stop", null, { signal: AbortSignal.timeout(STOP_DEADLINE_MS) }).catch(() => this.close());
  }

  close(): void {
    this.session.destroy();
    this.attached.destroy();
  }

  private open(name: string, signal?: AbortSignal, headers = {}): ClientHttp2Stream {
    const isSalvage = SALVAGE.includes(name);
    if (!this.isOpen || (this.haltedFor && !isSalvage)) throw this.lost();
    const stream = this.session
      .request({ ...headers, ":method": "POST", ":path": `/${name}` }, { signal })
      .on("error", () => {});
    this.allowance.exempt(stream);
    this.resets.count(stream);
    if (!isSalvage) this.haltable.add(stream.once("close", () => this.haltable.delete(stream)));
    return stream;
  }

  private async answer<Value>(
    stream: ClientHttp2Stream,
    schema: z.ZodType<Value>,
    onOutput?: (text: string) => void,
  ): Promise<Value> {
    let characters = 0;
    for await (const message of this.messages(stream, CallMessage)) {
      if (message.type === "error")
        throw new Failure("sandbox_error", `A step inside the sandbox failed: ${message.message}`);
      if (message.type === "value") {
        try {
          return parseUntrusted(schema, message.value);
        } catch (error) {
          throw brokeProtocol(messageOf(error));
        }
      }
      characters += message.text.length || 1;
      if (characters > MAX_OUTPUT_CHARACTERS) throw brokeProtocol("too much output");
      onOutput?.(message.text);
    }
    throw this.lost();
  }

  private lost(): Failure {
    if (this.haltedFor) return this.haltedFor;
    const said = this.lastWords.trim() && ` It said: ${this.lastWords.trim()}`;
    return new Failure(
      "sandbox_lost",
      `The container stopped unexpectedly, perhaps for want of memory. Retry the task.${said}`,
    );
  }
}

export class DownloadTooLarge extends Error {}

export function brokeProtocol(how: string): Failure {
  return new Failure("sandbox_protocol", `The sandbox sent something that it should not: ${how.slice(0, 300)}`);
}
