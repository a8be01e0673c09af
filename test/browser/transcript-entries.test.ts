import { expect, test } from "vitest";
import type { EventBody } from "../../protocol/events.ts";
import { toEntries } from "../../web/task/transcript/entries.ts";

function rows(...bodies: (EventBody & { attempt?: number })[]) {
  const events = bodies.map((body, index) => Object.freeze({ seq: index + 1, at: "", attempt: 1, ...body }));
  return toEntries(events, 1);
}

const text = (text: string) => ({ type: "text", text }) as const;
const call = { type: "tool_call", callId: "same", name: "shell", input: {} } as const;
const result = (output: string) => ({ type: "tool_result", callId: "same", output, isError: false }) as const;

test("pieces of a reply are joined, across those of another attempt", () => {
  expect(rows(text("Hel"), { ...text("other"), attempt: 2 }, text("lo"))).toMatchObject([{ seq: 1, text: "Hello" }]);
});

test("a retried model call drops the half reply before it", () => {
  const retry = { type: "model_retry", reason: "It went silent.", waitMs: 1000 } as const;
  expect(rows(text("Hal"), retry, text("Whole"))).toMatchObject([retry, { text: "Whole" }]);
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
