import type { Readable } from "node:stream";

const BURST_BYTES = 16 << 20;
const BYTES_A_MS = 1 << 10;
/** So a sandbox may open 4,096 connections at once, and 250 a second after that. */
const CONNECTION_BYTES = 4 << 10;

/**
 * Bounds the work that a sandbox can cause unasked. What a stream's reader takes is free, since the reader sets the
 * pace. All else counts: stderr, frames that HTTP/2 drops in silence, and each connection to a port.
 */
export class Allowance {
  private left = BURST_BYTES;
  private countedAt = performance.now();

  constructor(private readonly onSpent: () => void) {}

  /** Counts all that the sandbox sends. */
  async *meter(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      this.spend(chunk.length);
      yield chunk;
    }
  }

  /** Gives back what arrives on this stream. A listener for `data` would take the pace away from its reader. */
  exempt(stream: Readable): void {
    const push = stream.push.bind(stream);
    stream.push = (chunk: Buffer | null): boolean => {
      this.left += chunk?.length ?? 0;
      return push(chunk);
    };
  }

  noteConnection(): void {
    this.spend(CONNECTION_BYTES);
  }

  private spend(bytes: number): void {
    const now = performance.now();
    this.left = Math.min(BURST_BYTES, this.left + (now - this.countedAt) * BYTES_A_MS) - bytes;
    this.countedAt = now;
    if (this.left >= 0) return;
    this.left = BURST_BYTES;
    this.onSpent();
  }
}
