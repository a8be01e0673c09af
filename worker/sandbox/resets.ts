import { type ClientHttp2Stream, constants } from "node:http2";
import { setTimeout as sleep } from "node:timers/promises";

/** Leaves room for the connections that are still open. */
const BURST = 500;
const GAP_MS = 35;
/** An answer's last frame follows it at once. */
const LINGER_MS = 1000;

/**
 * The agent's HTTP/2 server hangs up on a client that resets more than 1,000 streams, and 33 a second after that.
 * Node 20 has no setting for it, so the worker stays below.
 */
export class Resets {
  /** When all the resets so far will have been forgiven. */
  private forgivenAt = 0;

  count(stream: ClientHttp2Stream): void {
    stream.once("close", () => {
      if (stream.rstCode || stream.aborted) this.forgivenAt = Math.max(this.forgivenAt, performance.now()) + GAP_MS;
    });
  }

  /** Waits until one more can be afforded. */
  async pace(): Promise<void> {
    const waitMs = this.forgivenAt - performance.now() - BURST * GAP_MS;
    if (waitMs > 0) await sleep(waitMs);
  }
}

/** Lets a stream that has been answered end by itself, which needs no reset. */
export function letEnd(stream: ClientHttp2Stream): void {
  const timer = setTimeout(() => stream.close(constants.NGHTTP2_CANCEL), LINGER_MS).unref();
  stream.once("close", () => clearTimeout(timer)).resume();
}
