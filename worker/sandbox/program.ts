import { type ClientHttp2Stream, constants } from "node:http2";
import { Duplex } from "node:stream";
import { ProgramEnd, STDERR_TAIL_BYTES } from "../../protocol/channel.ts";
import { letEnd } from "./resets.ts";

export interface Ending {
  exitCode: number;
  /** Its last few kilobytes. */
  stderr: string;
}

type Done = (error?: Error | null) => void;

/**
 * The stdin and stdout of a program in a sandbox. Stdout ends when the program does, whatever its exit code,
 * and the stream then closes. It fails only if the sandbox is lost or the signal fires.
 */
export class RunningProgram extends Duplex {
  /** Set before stdout ends. */
  ending: Ending | undefined;

  constructor(
    private readonly stream: ClientHttp2Stream,
    lost: () => Error,
    signal?: AbortSignal,
  ) {
    super({ allowHalfOpen: false, signal });
    // Whoever reads or writes still hears of an error. One that comes while nobody does must not end the worker.
    this.on("error", () => {});
    stream.on("data", (chunk: Buffer) => this.push(chunk) || stream.pause());
    stream.once("trailers", (trailers) => {
      const { data } = ProgramEnd.safeParse(trailers);
      if (!data) return;
      const stderr = Buffer.from(data.stderr, "base64").subarray(-STDERR_TAIL_BYTES).toString();
      this.ending = { exitCode: data["exit-code"], stderr };
    });
    stream.once("end", () => (this.ending ? this.push(null) : this.destroy(lost())));
    stream.once("close", () => (this.ending && stream.readableEnded) || this.destroy(lost()));
  }

  override _read(): void {
    this.stream.resume();
  }

  /** One write at a time and none empty: on Node 20, a batch that ends in an empty one sends freed memory. */
  override _write(chunk: Buffer, _encoding: string, done: Done): void {
    if (chunk.length && this.stream.writable) this.stream.write(chunk, () => done());
    else done();
  }

  override _final(done: Done): void {
    this.stream.end();
    done();
  }

  override _destroy(error: Error | null, done: Done): void {
    if (this.ending && this.stream.writableEnded) letEnd(this.stream);
    else this.stream.close(constants.NGHTTP2_CANCEL);
    this.stream.resume();
    done(error);
  }
}
