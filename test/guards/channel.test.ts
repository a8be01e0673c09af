import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { Failure } from "../../core/failure.ts";
import { jsonLine } from "../../protocol/json-lines.ts";
import type { Channel } from "../../worker/sandbox/channel.ts";
import { expectedFrames } from "../../worker/sandbox/http2-gate.ts";
import { framed, http2Frame, rawPeer, STDERR, STDOUT, talkingPeer, valueLine } from "./peer.ts";

fc.configureGlobal({ seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 200) });
afterEach(() => void vi.useRealTimers());

const [DATA, HEADERS, RST_STREAM, SETTINGS, GOAWAY, WINDOW_UPDATE] = [0, 1, 3, 4, 7, 8];
const [END_STREAM, END_HEADERS] = [1, 4];
const STATUS_200 = Buffer.from([0x88]);
const CAPTURE = { tree: "a".repeat(40), leftOut: [], warnings: [], lfs: [] };
const OPENING = [http2Frame(SETTINGS, 0, 0), http2Frame(HEADERS, END_HEADERS, 1, STATUS_200)];
const SOUND = [...OPENING, http2Frame(DATA, END_STREAM, 1, Buffer.from(valueLine(CAPTURE)))];

/** The code with which a call ends. An error with no name fails the test, and so does one that nobody catches. */
async function endingOf(channel: Channel): Promise<string> {
  try {
    expect((await channel.call("capture", { stopProcesses: false })).tree).toMatch(/^[0-9a-f]{40}$/);
    return "answered";
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    expect(error.message.length).toBeLessThan(5000);
    return error.code;
  } finally {
    channel.close();
  }
}

/** Once it has been asked, the container says `bytes` and exits. */
async function endingAfter(bytes: Uint8Array): Promise<string> {
  const { channel, container } = await rawPeer();
  let heard = 0;
  container.on("data", (chunk) => {
    heard += Number(chunk.includes("stopProcesses"));
    if (heard === 1) container.write(bytes, () => setTimeout(() => container.end(), 3));
  });
  return endingOf(channel);
}

test("the stand-in is understood while it behaves", async () => {
  expect(await endingOf(await talkingPeer(() => valueLine(CAPTURE)))).toBe("answered");
});

test("any bytes, in or out of Docker's frames, end a call with a named cause", () =>
  fc.assert(
    fc.asyncProperty(fc.uint8Array({ maxLength: 300, size: "max" }), fc.option(fc.nat(3)), async (bytes, kind) => {
      expect(await endingAfter(kind === null ? bytes : framed(kind, bytes))).toMatch(/^sandbox_(lost|protocol)$/);
    }),
  ));

test("so do any HTTP/2 frames, among sound ones that are damaged", () => {
  const bytes = (minLength: number, maxLength = minLength) => fc.uint8Array({ minLength, maxLength });
  const word = fc.oneof(
    bytes(4),
    fc.nat(13).map((small) => Buffer.from([0, 0, 0, small])),
  );
  const setting = fc.tuple(fc.nat(9), word).map(([id, value]) => Buffer.from([0, id, ...value]));
  const [stream, zero] = [fc.integer({ min: 1, max: 3 }), fc.constant(0)];
  // Most are of shapes that get past the gate, so that they reach the HTTP/2 library.
  const frame = fc
    .oneof(
      fc.tuple(fc.nat(16), fc.nat(63), fc.nat(3), bytes(0, 12)),
      fc.tuple(fc.constant(DATA), fc.nat(1), stream, bytes(0, 12)),
      fc.tuple(fc.constant(HEADERS), fc.constantFrom(4, 5), stream, fc.oneof(bytes(0, 12), fc.constant(STATUS_200))),
      fc.tuple(fc.constant(RST_STREAM), zero, stream, word),
      fc.tuple(fc.constant(SETTINGS), zero, zero, setting),
      fc.tuple(fc.constant(SETTINGS), fc.constant(1), zero, bytes(0)),
      fc.tuple(
        fc.constant(GOAWAY),
        zero,
        zero,
        fc.tuple(word, word).map((words) => Buffer.concat(words)),
      ),
      fc.tuple(fc.constant(WINDOW_UPDATE), zero, fc.nat(3), word),
    )
    .map((parts) => http2Frame(...parts));
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 2 });
  return fc.assert(
    fc.asyncProperty(fc.array(frame, { maxLength: 4 }), fc.nat(2), damage, async (frames, place, changes) => {
      const bytes = Buffer.concat(SOUND.toSpliced(place + 1, 0, ...frames));
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      expect(await endingAfter(framed(STDOUT, bytes))).toMatch(/^(answered|sandbox_(lost|protocol))$/);
    }),
  );
});

test("frames on which Node's HTTP/2 would end the process do not reach it", async () => {
  const badHeaders = http2Frame(HEADERS, END_HEADERS, 1, Buffer.from([0x80]));
  const damagedOpening = Buffer.from(
    "000001010431000001880000090b0000000003e9d903e7f389b7f2c4000004003e0000000242f7cb2b",
    "hex",
  );
  const tooShort = Buffer.from("000003022500000000e26501", "hex");
  for (const first of [badHeaders, damagedOpening])
    expect(await endingAfter(framed(STDOUT, Buffer.concat([OPENING[0], first, tooShort])))).toBe("sandbox_protocol");
});

test("sound frames get through the gate unchanged, wherever they are split", async () => {
  const bytes = Buffer.concat([...SOUND, http2Frame(DATA, END_STREAM, 1)]);
  for (let size = 1; size <= 30; size++) {
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
      bytes.subarray(n * size, (n + 1) * size),
    );
    expect(await buffer(expectedFrames(Readable.from(chunks), () => expect.unreachable()))).toEqual(bytes);
  }
});

test("any messages end a call with a named cause", () => {
  const anything = fc.jsonValue({ stringUnit: "binary" });
  const line = fc.oneof(
    fc.string({ unit: "binary" }),
    anything.map(jsonLine),
    fc
      .record({ type: fc.constantFrom("output", "value", "error"), text: anything, message: anything, value: anything })
      .map(jsonLine),
    fc
      .tuple(fc.constantFrom(...Object.keys(CAPTURE)), anything)
      .map(([key, value]) => valueLine({ ...CAPTURE, [key]: value })),
  );
  return fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 4 }), async (lines) => {
      expect(await endingOf(await talkingPeer(() => lines.filter(Boolean)))).toMatch(
        /^(answered|sandbox_(lost|protocol|error))$/,
      );
    }),
  );
});

function* endless<Piece>(piece: Piece) {
  for (;;) yield piece;
}

test.for([
  ["a line with no end", () => endless("1".repeat(1 << 16)), "longer than"],
  ["output with no end", () => endless(jsonLine({ type: "output", text: "y".repeat(1 << 16) })), "too much output"],
  ["a million bad values", () => valueLine({ ...CAPTURE, lfs: Array(1e6).fill(0) }), "more than 150000 values"],
  [
    "values without a bottom",
    () => `{"type":"value","value":${"[".repeat(1e5)}${"]".repeat(1e5)}}\n`,
    "nested more than",
  ],
] as const)("%s is refused", async ([, body, cause]) => {
  const channel = await talkingPeer(body);
  const call = channel.call("capture", { stopProcesses: false }).finally(() => channel.close());
  await expect(call).rejects.toMatchObject({ code: "sandbox_protocol", message: expect.stringContaining(cause) });
});

const JUNK = Buffer.alloc(16_000);

test.for([
  ["stderr", framed(STDERR, JUNK), /flood/],
  // The nghttp2 of newer Nodes hangs up by itself, a little sooner.
  ["data for a stream that is closed", framed(STDOUT, http2Frame(DATA, 0, 1, JUNK)), /flood|lost/],
] as const)("a flood of %s ends with its name", async ([, piece, code]) => {
  // No time passes, so the allowance is not refilled, however slow the machine.
  vi.useFakeTimers({ toFake: ["performance"] });
  const { channel, container } = await rawPeer();
  container.resume().write(framed(STDOUT, OPENING[0]));
  await channel.call("baseline", null, { signal: AbortSignal.timeout(50) }).catch(() => {});
  const flood = pipeline(endless(piece), container).catch(() => "cut off");
  await expect(channel.call("run", { commands: [] })).rejects.toMatchObject({ code: expect.stringMatching(code) });
  expect(await flood).toBe("cut off");
});

test("so does a flood of connections, after which the work can still be collected", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const channel = await talkingPeer((name) => (name === "capture" ? valueLine(CAPTURE) : []));
  let connections = 0;
  const accept = async () => {
    for (; ; connections++)
      (await channel.nextConnection(1, new AbortController().signal))
        .on("error", () => {})
        .resume()
        .end();
  };
  await expect(accept()).rejects.toMatchObject({ code: "sandbox_flood" });
  expect(connections).toBeGreaterThan(4000);
  expect(await endingOf(channel)).toBe("answered");
});

test("many calls in a row do not make the agent hang up", async () => {
  const channel = await talkingPeer(() => valueLine(CAPTURE));
  for (let calls = 0; calls < 1500; calls++) await channel.call("capture", { stopProcesses: false });
  expect(await endingOf(channel)).toBe("answered");
});

test("a large download is no flood", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const channel = await talkingPeer((name) => (name === "result" ? Array(3000).fill(JUNK) : valueLine(null)));
  expect((await channel.download("result", 1e9, buffer)).length).toBe(48_000_000);
  expect(await channel.call("baseline", null).finally(() => channel.close())).toBeNull();
});
