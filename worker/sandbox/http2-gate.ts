const HEADER_BYTES = 9;
const PREFACE_BYTES = 24;
const GOAWAY = 7;
const MAX_PAYLOAD_BYTES = 16_384;
const [END_STREAM, ACK, END_HEADERS] = [1, 1, 4];

/** By type, the frames that the agent sends. It never pads, pushes, pings, prioritises or splits its headers. */
const EXPECTED: Record<number, (flags: number, length: number, isOnStream: boolean) => boolean> = {
  /* DATA */ 0: (flags, _, isOnStream) => isOnStream && flags <= END_STREAM,
  /* HEADERS */ 1: (flags, _, isOnStream) => isOnStream && (flags & ~END_STREAM) === END_HEADERS,
  /* RST_STREAM */ 3: (flags, length, isOnStream) => isOnStream && !flags && length === 4,
  /* SETTINGS */ 4: (flags, length, isOnStream) =>
    !isOnStream && (flags === ACK ? !length : !flags && length % 6 === 0 && length <= 60),
  /* GOAWAY */ 7: (flags, length, isOnStream) => !isOnStream && !flags && length >= 8,
  /* WINDOW_UPDATE */ 8: (flags, length) => !flags && length === 4,
};

/**
 * Lets through only HTTP/2 frames of the kinds and sizes that the agent sends, and ends at the first other.
 * On some malformed frames the nghttp2 in Node 20 fails an assertion, which ends the whole process.
 */
export function expectedFrames(
  chunks: AsyncIterable<Buffer>,
  onUnexpected: (header: Buffer) => void,
): AsyncGenerator<Buffer> {
  const isUnexpected = (header: Buffer): boolean => {
    const [length, type, flags] = [header.readUIntBE(0, 3), header.readUInt8(3), header.readUInt8(4)];
    const isOnStream = (header.readUInt32BE(5) & 0x7fff_ffff) !== 0;
    return length > MAX_PAYLOAD_BYTES || !EXPECTED[type]?.(flags, length, isOnStream);
  };
  return framesUntil(chunks, 0, isUnexpected, onUnexpected);
}

/** The worker's own frames. When nghttp2 gives up on a peer, Node 24 tells nobody: only this frame shows it. */
export function untilGoaway(chunks: AsyncIterable<Buffer>, onGoaway: () => void): AsyncGenerator<Buffer> {
  return framesUntil(chunks, PREFACE_BYTES, (header) => header.readUInt8(3) === GOAWAY, onGoaway);
}

async function* framesUntil(
  chunks: AsyncIterable<Buffer>,
  start: number,
  isEnd: (header: Buffer) => boolean,
  onEnd: (header: Buffer) => void,
): AsyncGenerator<Buffer> {
  let held: Buffer = Buffer.alloc(0);
  /** Where the next frame starts, counted from the start of the bytes in hand. */
  let next = start;
  for await (const chunk of chunks) {
    const bytes = held.length ? Buffer.concat([held, chunk]) : chunk;
    while (next + HEADER_BYTES <= bytes.length) {
      const header = bytes.subarray(next, next + HEADER_BYTES);
      if (isEnd(header)) return onEnd(header);
      next += HEADER_BYTES + header.readUIntBE(0, 3);
    }
    const checked = Math.min(next, bytes.length);
    held = bytes.subarray(checked);
    next -= checked;
    if (checked) yield bytes.subarray(0, checked);
  }
}
