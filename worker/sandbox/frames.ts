const HEADER_BYTES = 8;
const STDOUT = 1;

/**
 * Takes Docker's headers off an attached stream: yields stdout, and hands the rest to `onStderr`.
 * dockerode's own `demuxStream` has no back-pressure, and never ends its outputs.
 */
export async function* stdoutOf(
  attached: AsyncIterable<Buffer>,
  onStderr: (bytes: Buffer) => void,
): AsyncGenerator<Buffer> {
  let header = Buffer.alloc(0);
  let kind = STDOUT;
  let frameBytesLeft = 0;
  for await (let chunk of attached) {
    while (chunk.length) {
      const piece = chunk.subarray(0, frameBytesLeft || HEADER_BYTES - header.length);
      chunk = chunk.subarray(piece.length);
      if (frameBytesLeft) {
        frameBytesLeft -= piece.length;
        if (kind === STDOUT) yield piece;
        else onStderr(piece);
        continue;
      }
      header = Buffer.concat([header, piece]);
      if (header.length < HEADER_BYTES) continue;
      kind = header.readUInt8(0);
      frameBytesLeft = header.readUInt32BE(4);
      header = Buffer.alloc(0);
    }
  }
}
