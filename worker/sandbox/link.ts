import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants } from "node:http2";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { withDeadline } from "../../core/deadline.ts";
import { Failure } from "../../core/failure.ts";
import { type Calls, CHANNEL_WINDOW_BYTES, type StreamName } from "../../protocol/channel.ts";
import { Allowance } from "./allowance.ts";
import { stdoutOf } from "./frames.ts";
import { expectedFrames, untilGoaway } from "./http2-gate.ts";
import { flooded } from "./overrun.ts";
import { letEnd, Resets } from "./resets.ts";
import { brokeProtocol } from "./untrusted.ts";

/** All that a halted sandbox is still asked: to stop, and to hand over its work. */
const SALVAGE = ["stop", "capture", "result", "left-out", "stdout"];
const STOP_DEADLINE_MS = 60_000;

/** The HTTP/2 session over a sandbox's stdin and stdout: its streams, and the ways in which it ends. */
export abstract class Link {
  /** Set by the container's watch, which may know better why an exchange failed. */
  explain = async (error: unknown): Promise<unknown> => error;
  private readonly session: ClientHttp2Session;
  protected readonly allowance = new Allowance(() => (this.haltedFor ? this.close() : this.halt(flooded())));
  protected readonly resets = new Resets();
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
    pipeline(frames, relay, (own) => untilGoaway(own, close), attached).then(close, close);
    this.session = connect("http://sandbox", {
      createConnection: () => socket,
      settings: { enablePush: false, initialWindowSize: CHANNEL_WINDOW_BYTES },
      maxSessionMemory: 256,
    });
    // Each stream's own window bounds memory. A shared one would let a stalled download hold up the rest.
    this.session.once("connect", () => this.session.destroyed || this.session.setLocalWindowSize(2 ** 30));
    for (const part of [attached, socket, this.session]) part.on("error", close).on("close", close);
  }

  /** Asks the sandbox to kill its commands. */
  protected abstract stop(signal: AbortSignal): Promise<unknown>;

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

  get isOpen(): boolean {
    return !this.session.destroyed && !this.session.closed;
  }

  get isHalted(): boolean {
    return this.haltedFor !== undefined;
  }

  /** Kills the sandbox's commands, and fails all that uses it with `cause`. Its work can still be collected. */
  halt(cause: Failure): void {
    if (this.haltedFor) return;
    this.haltedFor = cause;
    for (const stream of this.haltable) stream.destroy(cause);
    this.stop(AbortSignal.timeout(STOP_DEADLINE_MS)).catch(() => this.close());
  }

  close(): void {
    this.session.destroy();
    this.attached.destroy();
  }

  protected open(name: string, signal?: AbortSignal, headers = {}): ClientHttp2Stream {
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

  protected lost(): Failure {
    if (this.haltedFor) return this.haltedFor;
    const said = this.lastWords.trim() && ` It said: ${this.lastWords.trim()}`;
    return new Failure(
      "sandbox_lost",
      `The container stopped unexpectedly, perhaps for want of memory. Retry the task.${said}`,
    );
  }
}
