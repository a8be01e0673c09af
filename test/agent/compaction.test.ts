import fc from "fast-check";
import { expect, test } from "vitest";
import { estimateTokens } from "../../core/models/tokens.ts";
import { Context, tokensIn } from "../../core/transcript/context.ts";
import type { Entry } from "../../core/transcript/entries.ts";
import { planCompaction } from "../../worker/run/compaction/plan.ts";
import { finishSummary, flatten } from "../../worker/run/compaction/summary.ts";

const ROOM = 6000;
const PROMPT = "请修复 this,\r\n  word for word 🙂";

const text = fc
  .tuple(fc.constantFrom("word ", "汉字", "🙂"), fc.oneof(fc.nat(50), fc.nat(15_000)))
  .map(([piece, times]) => piece.repeat(times));
const turn = fc.record({ said: text, calls: fc.array(fc.tuple(text, text), { maxLength: 3 }), told: fc.option(text) });

test("whatever the steps, a compacted context fits, keeps the prompt, and pairs each call with its result", () => {
  const property = fc.property(fc.array(turn, { minLength: 1, maxLength: 12 }), text, (turns, written) => {
    const entries: Entry[] = [];
    const context = new Context();
    const add = (entry: Entry) => context.apply(entry, entries.push(entry) - 1);
    add({ type: "prompt", content: [{ type: "text", text: PROMPT }], messageId: 1 });

    for (const { said, calls, told } of turns) {
      const parts = calls.map(([content], n) => ({
        type: "tool-call" as const,
        toolCallId: `${entries.length}-${n}`,
        toolName: "write",
        input: { path: "file", content },
      }));
      add({ type: "reply", content: [{ type: "text", text: said }, ...parts] });
      for (const [, value] of calls) add({ type: "result", callId: "", output: { type: "text", value } });
      if (told) add({ type: "prompt", content: [{ type: "text", text: told }] });
      if (tokensIn(context.items) <= ROOM) continue;

      const { replaced, summaryTokens, ...plan } = planCompaction(context.items, ROOM, 0);
      expect(estimateTokens(flatten(replaced, ROOM))).toBeLessThanOrEqual(ROOM);
      add({ type: "compaction", ...plan, summary: finishSummary(written, entries, summaryTokens) });

      const { messages } = context.request;
      const ids = (type: string) =>
        messages.flatMap(({ content }) => [...content].flatMap((part) => (part.type === type ? part.toolCallId : [])));
      expect(tokensIn(context.items)).toBeLessThan(ROOM * 0.6);
      expect(messages[0].content).toEqual([{ type: "text", text: PROMPT }]);
      expect(ids("tool-result")).toEqual(ids("tool-call"));
      expect(JSON.stringify(messages)).not.toMatch(/\\ud[89a-f]/);
    }
    expect(Context.of(JSON.parse(JSON.stringify(entries)), undefined).request).toEqual(context.request);
  });
  fc.assert(property, { seed: 6, numRuns: 100 });
});

test("signed thinking is dropped once what came before it changes, and not sooner", () => {
  const thinking = { type: "reasoning", text: "Hm.", providerOptions: { anthropic: { signature: "s" } } } as const;
  const entries: Entry[] = [
    { type: "preamble", system: "One", tools: [] },
    { type: "reply", content: [thinking, { type: "text", text: "Hi" }] },
  ];
  const partsOf = (all: Entry[]) => Context.of(all, undefined).items[0].message.content.length;
  expect([partsOf(entries), partsOf([...entries, { type: "preamble", system: "Two", tools: [] }])]).toEqual([2, 1]);
});

test("an approved plan stays word for word, through one compaction after another", () => {
  const [entries, context] = [[] as Entry[], new Context()];
  const add = (entry: Entry) => context.apply(entry, entries.push(entry) - 1);
  const said = ["Plan it.", "1. First this. ".repeat(200), "Carry it out."].map((text) => [
    { type: "text", text } as const,
  ]);
  add({ type: "prompt", content: said[0], messageId: 1 });
  add({ type: "reply", content: said[1] });
  add({ type: "prompt", content: said[2], messageId: 2 });
  for (let compactions = 0; compactions < 2; compactions++) {
    while (context.tokens < ROOM) {
      add({ type: "reply", content: [{ type: "tool-call", toolCallId: "a", toolName: "shell", input: {} }] });
      add({ type: "result", callId: "", output: { type: "text", value: "word ".repeat(200) } });
    }
    add({ type: "compaction", ...planCompaction(context.items, ROOM, 2), summary: "So far." });
    expect(context.request.messages.slice(0, 3).map(({ content }) => content)).toEqual(said);
    expect(context.tokens).toBeLessThan(ROOM * 0.6);
  }
});
