import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonLine, readJsonLines } from "../../protocol/json-lines.ts";
import { HeadAndTail } from "../../sandbox-image/agent/process/head-and-tail.ts";
import { stdoutOf } from "../../worker/sandbox/frames.ts";

fc.configureGlobal({ seed: 1, numRuns: 300 });
const anyCuts = fc.array(fc.nat(), { maxLength: 30 });

function split(bytes: Buffer, cuts: number[]): Buffer[] {
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b)];
  return edges.map((start, index) => bytes.subarray(start, edges[index + 1]));
}

test("Docker's frames are taken apart wherever the stream is split", async () => {
  const frame = (kind: number, text: string) =>
    Buffer.from([kind, 0, 0, 0, 0, 0, 0, Buffer.byteLength(text), ...Buffer.from(text)]);
  const likeHeader = "\x02\0\0\0\0\0\0\x01";
  const bytes = Buffer.concat([frame(1, "é🚢"), frame(2, "oh"), frame(1, ""), frame(1, likeHeader), frame(2, " no")]);
  const positions = [...bytes.keys()];
  for (const cuts of [positions, ...positions.flatMap((a) => positions.slice(a).map((b) => [a, b]))]) {
    let stderr = "";
    const stdout = await buffer(
      stdoutOf(Readable.from(split(bytes, cuts)), (piece) => {
        stderr += piece;
      }),
    );
    expect([String(stdout), stderr]).toEqual([`é🚢${likeHeader}`, "oh no"]);
  }
});

test("JSON lines come back as they were sent, however they are split", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.jsonValue({ stringUnit: "binary" })), anyCuts, async (values, cuts) => {
      const chunks = Readable.from(split(Buffer.from(values.map(jsonLine).join("")), cuts));
      const read = [];
      for await (const value of readJsonLines(chunks, 1 << 20)) read.push(value);
      expect(JSON.stringify(read)).toBe(JSON.stringify(values));
    }),
  ));

test("a line that never ends is refused", async () => {
  async function* endless() {
    for (;;) yield Buffer.from("1111");
  }
  await expect(readJsonLines(endless(), 100).next()).rejects.toThrow("longer than 100 characters");
});

test("output keeps whole characters from both ends, and counts exactly what it drops", () =>
  fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom("a", "b", "é", "€", "🚢", "\uFFFD"), maxLength: 150, size: "max" }),
      fc.integer({ min: 4, max: 40 }),
      anyCuts,
      (text, edge, cuts) => {
        let shown = "";
        const output = new HeadAndTail(edge, (piece) => {
          shown += piece;
        });
        const bytes = Buffer.from(text);
        for (const chunk of split(bytes, cuts)) output.write(chunk);
        output.end();
        if (bytes.length <= 2 * edge) return void expect(shown).toBe(text);

        const [head, dropped, total, tail] = shown.split(/\n\[… (\d+) of (\d+) bytes dropped …\]\n/);
        expect([text.startsWith(head), text.endsWith(tail), Number(total)]).toEqual([true, true, bytes.length]);
        for (const end of [head, tail]) expect([0, 1, 2, 3]).toContain(edge - Buffer.byteLength(end));
        expect(Buffer.byteLength(head + tail) + Number(dropped)).toBe(bytes.length);
      },
    ),
  ));
