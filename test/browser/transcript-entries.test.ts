import fc from "fast-check";
import { expect, test } from "vitest";
import type { EventBody } from "../../protocol/events.ts";
import { EMPTY, eventsIn, withEarlier, withLater } from "../../web/api/event-window.ts";
import { toEntries } from "../../web/task/transcript/entries.ts";
import { describeCall } from "../../web/task/transcript/tools.ts";

function rows(...bodies: EventBody[]) {
  const events = bodies.map((body, index) => Object.freeze({ seq: index + 1, at: "", attempt: 1, ...body }));
  return toEntries(events);
}

const text = (text: string) => ({ type: "text", text }) as const;
const call = { type: "tool_call", callId: "same", name: "shell", input: {} } as const;
const result = (output: string) => ({ type: "tool_result", callId: "same", output, isError: false }) as const;

const usage = { inputTokens: 10, cachedTokens: 0, outputTokens: 1, cost: null };
const step = { type: "model_call", model: "a/b", ...usage } as const;

test("pieces of a reply are joined until its model call ends, which goes with the call that it asked for", () => {
  expect(rows(text("Hel"), text("lo"), step, text("Again"), step, call)).toMatchObject([
    { seq: 1, text: "Hello" },
    step,
    { text: "Again" },
    { name: "shell", step: { seq: 5 } },
  ]);
});

test("a subagent's work goes under its call, also where that call is not loaded", () => {
  const delegate = { ...call, callId: "one", name: "delegate" };
  const [one, two] = [{ thread: "one" }, { thread: "two" }];
  expect(
    rows(delegate, { ...text("A"), ...one }, { ...call, ...two }, { ...text("B"), ...one }, { ...result("x"), ...two }),
  ).toMatchObject([
    { callId: "one", entries: [{ text: "AB" }] },
    { callId: "two", name: "delegate", entries: [{ outcome: { output: "x" } }] },
  ]);
});

test("a retried model call drops the half reply before it", () => {
  const retry = { type: "model_retry", reason: "It went silent.", waitMs: 1000 } as const;
  const other = { type: "model_switch", from: "a/b", to: "a/c", reason: "It is down." } as const;
  for (const event of [retry, other])
    expect(rows(text("Hal"), event, text("Whole"))).toMatchObject([event, { text: "Whole" }]);
  expect(rows(text("Whole"), step, retry)).toMatchObject([{ text: "Whole" }, step, retry]);
});

test("each call gets its own result, also from a server that repeats its ids", () => {
  expect(rows(call, result("one"), call, result("two"))).toMatchObject([
    { outcome: { output: "one" } },
    { outcome: { output: "two" } },
  ]);
});

test("a call stops running when its run ends", () => {
  const [interrupted] = rows(call, { type: "status", status: "cancelled", error: null });
  expect(interrupted).toMatchObject({ outcome: { isError: true } });
});

test("a call that waits for a person has not failed, and takes its result from the next run", () => {
  const waiting = { type: "status", status: "waiting", error: null } as const;
  expect(rows(call, waiting)[0]).toMatchObject({ outcome: { isError: false } });
  expect(rows(call, waiting, call)).toMatchObject([{ outcome: undefined }, waiting]);
  expect(rows(call, waiting, call, result("yes"))).toMatchObject([{ outcome: { output: "yes" } }, waiting]);
});

test("any input to any tool can be shown", () => {
  const names = [
    "shell",
    "process",
    "write",
    "edit",
    "apply_patch",
    "search",
    "use_tool",
    "reply",
    "read",
    "constructor",
  ];
  const keys = fc.constantFrom("command", "path", "content", "old_text", "new_text", "patch", "body", "id", "name");
  const input = fc.oneof(fc.jsonValue(), fc.dictionary(keys, fc.oneof(fc.string(), fc.jsonValue())));
  fc.assert(
    fc.property(fc.constantFrom(...names), input, (name, value) => {
      const { label, subject = "", request = "" } = describeCall(name, value);
      expect([label, subject, request].map((part) => typeof part)).toEqual(["string", "string", "string"]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a window on the events stays bounded and unbroken, however it is moved", () => {
  const numbered = (from: number, length: number) =>
    Array.from({ length }, (_, index) => ({ ...text("x"), seq: from + index, at: "", attempt: 1 }));
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.boolean(), fc.integer({ min: 1, max: 1000 })), { maxLength: 20 }), (moves) => {
      let window = withLater(EMPTY, numbered(100_000, 1), 100_000);
      for (const [isLater, length] of moves) {
        const seqs = eventsIn(window).map(({ seq }) => seq);
        window = isLater
          ? withLater(window, numbered(seqs.at(-1) + 1, length), seqs.at(-1) + length)
          : withEarlier(window, numbered(seqs[0] - length, length), true);
        const events = eventsIn(window);
        expect(events.length).toBeLessThanOrEqual(3000);
        expect(events.at(-1).seq - events[0].seq + 1).toBe(events.length);
        expect([null, events.at(-1).seq]).toContain(window.liveFrom);
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});
