import { once } from "node:events";
import type { ClientHttp2Stream } from "node:http2";
import { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { MINUTE_MS } from "../../core/deadline.ts";
import { Failure, messageOf } from "../../core/failure.ts";
import {
  CallMessage,
  type Calls,
  Capture,
  Holdings,
  LOG_EDGE_BYTES,
  MAX_MESSAGE_CHARACTERS,
  type Program,
  ScriptEnd,
  SetupEnd,
} from "../../protocol/channel.ts";
import { readJsonLines } from "../../protocol/json-lines.ts";
import { Link } from "./link.ts";
import { RunningProgram } from "./program.ts";
import { brokeProtocol, parseUntrusted } from "./untrusted.ts";

const CALL_DEADLINE_MS = 10 * MINUTE_MS;
const MAX_OUTPUT_CHARACTERS = 2 * LOG_EDGE_BYTES + 1000;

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

/** What the worker can ask of a sandbox. All that comes out of it is checked and bounded. */
export class Channel extends Link {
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

  protected stop(signal: AbortSignal): Promise<unknown> {
    return this.call("stop", null, { signal });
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
}

export class DownloadTooLarge extends Error {}
