import fc from "fast-check";
import { expect, test } from "vitest";
import { dialectOf } from "../../core/models/dialects.ts";
import { callFor } from "../../core/models/request.ts";
import { estimateTokens } from "../../core/models/tokens.ts";
import { OPENING, turnOf } from "./stage.ts";
import { WIRES } from "./wires.ts";

const models = fc.constantFrom(...WIRES.map(({ model }) => model), "compatible/devstral-small");
const id = fc.oneof(
  fc.constantFrom("call_0", "functions.shell:0", "abcDEF123"),
  fc.string({ maxLength: 90, size: "max" }),
);
const call = fc.record({
  type: fc.constant("tool-call"),
  toolCallId: id,
  toolName: fc.string(),
  input: fc.constant({}),
});
const turns = fc.array(fc.array(call, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 6 });
const idsIn = (prompt, role: string) =>
  prompt.filter((message) => message.role === role).map(({ content }) => content.map(({ toolCallId }) => toolCallId));
const unmarked = (prompt) => prompt.map(({ role, content }) => ({ role, content }));

test("any calls become valid for any model, stay paired, and leave the beginning as it was", () => {
  fc.assert(
    fc.property(models, turns, (model, replies) => {
      const historyOf = (some) => [...OPENING, ...some.flatMap((content) => turnOf(content))];
      const messages = historyOf(replies);
      const { prompt } = callFor({ model }, { messages });
      const ids = idsIn(prompt, "assistant");
      expect(idsIn(prompt, "tool")).toEqual(ids);
      expect(new Set(ids.flat()).size).toBe(replies.flat().length);
      for (const one of ids.flat()) expect(one).toMatch(dialectOf({ model }).callId);
      const before = callFor({ model }, { messages: historyOf(replies.slice(0, -1)) }).prompt;
      expect(unmarked(prompt.slice(0, before.length))).toEqual(unmarked(before));
      expect(messages).toEqual(historyOf(replies));
    }),
    { seed: 6, numRuns: 200 },
  );
});

test("a Chinese character counts as a token or more, and an image not by its bytes", () => {
  expect(estimateTokens("汉".repeat(1000))).toBeGreaterThanOrEqual(1000);
  expect(estimateTokens({ type: "file", mediaType: "image/png", data: "A".repeat(1e6) })).toBe(1600);
});
