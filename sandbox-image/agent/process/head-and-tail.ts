import { StringDecoder } from "node:string_decoder";

/** Passes on the start of some output as it comes, and its end when it is over. Memory stays fixed. */
export class HeadAndTail {
  private readonly decoder = new StringDecoder();
  private total = 0;
  private tail: Buffer[] = [];
  private tailBytes = 0;

  constructor(
    private readonly edgeBytes: number,
    private readonly onText: (text: string) => void,
  ) {}

  write(chunk: Buffer): void {
    const room = Math.max(0, this.edgeBytes - this.total);
    this.total += chunk.length;
    if (room) this.onText(this.decoder.write(chunk.subarray(0, room)));
    if (chunk.length <= room) return;

    this.tail.push(chunk.subarray(room));
    this.tailBytes += chunk.length - room;
    if (this.tailBytes > 4 * this.edgeBytes) {
      this.tail = [this.lastBytes()];
      this.tailBytes = this.edgeBytes;
    }
  }

  end(): void {
    const tail = this.lastBytes();
    const dropped = this.total - this.edgeBytes - tail.length;
    if (dropped <= 0) this.onText(this.decoder.end(tail));
    else {
      const wholeCharacters = tail.toString().replace(/^\uFFFD{1,3}/, "");
      this.onText(`\n[… ${dropped} of ${this.total} bytes dropped …]\n${wholeCharacters}`);
    }
  }

  private lastBytes(): Buffer {
    return Buffer.concat(this.tail).subarray(-this.edgeBytes);
  }
}
