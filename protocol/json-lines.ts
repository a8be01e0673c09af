export function jsonLine(value: unknown): string {
  return `${JSON.stringify(value)}\n`;
}

/** Unlike `readline`, this refuses a line that never ends, and reads no faster than its caller. */
export async function* readJsonLines(
  chunks: AsyncIterable<Uint8Array>,
  maxLineLength: number,
): AsyncGenerator<unknown> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of chunks) {
    const [rest = "", ...others] = decoder.decode(chunk, { stream: true }).split("\n");
    const lines = [unfinished + rest, ...others];
    if (lines.some((line) => line.length > maxLineLength)) {
      throw new RangeError(`A message is longer than ${maxLineLength} characters.`);
    }
    unfinished = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}
