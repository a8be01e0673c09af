import { StringDecoder } from "node:string_decoder";

/** The two parts of a UTF-8 character that a cut went through, as Latin-1. */
const CHARACTER_START = /([\xC2-\xF4]|[\xE0-\xF4][\x80-\xBF]|[\xF0-\xF4][\x80-\xBF]{2})$/;
const CHARACTER_END = /^[\x80-\xBF]{1,3}/;

/** Passes on the start of some output as it comes, and its end when it is over. Memory stays fixed. */
export class HeadAndTail {
  private readonly decoder = new StringDecoder();
  private total = 0;
  private headEnd = "";
  private tail: Buffer[] = [];
  private tailBytes = 0;

  constructor(
    private readonly edgeBytes: number,
    private readonly onText: (text: string) => void,
  ) {}

  write(chunk: Buffer): void {
    const room = Math.max(0, this.edgeBytes - this.total);
    this.total += chunk.length;
    if (room) this.passOn(chunk.subarray(0, room));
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
    if (this.total <= 2 * this.edgeBytes) {
      this.onText(this.decoder.end(tail));
      return;
    }
    const wholeCharacters = tail.subarray(CHARACTER_END.exec(tail.toString("latin1"))?.[0].length);
    const heldBack = CHARACTER_START.exec(this.headEnd)?.[0].length ?? 0;
    const dropped = this.total - (this.edgeBytes - heldBack) - wholeCharacters.length;
    this.onText(`\n[… ${dropped} of ${this.total} bytes dropped …]\n${wholeCharacters}`);
  }

  private passOn(bytes: Buffer): void {
    this.headEnd = (this.headEnd + bytes.toString("latin1")).slice(-3);
    this.onText(this.decoder.write(bytes));
  }

  private lastBytes(): Buffer {
    return Buffer.concat(this.tail).subarray(-this.edgeBytes);
  }
}
