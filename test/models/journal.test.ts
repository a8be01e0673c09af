import { afterAll, expect, test, vi } from "vitest";
import { Journal } from "../../worker/jobs/journal.ts";

// The batch's own timer never fires.
vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
afterAll(() => vi.useRealTimers());

test.for([
  ["a slow call's reply and cost are written at once, together", 5000, 1],
  ["a quick call's wait for their batch", 1, 0],
] as const)("%s", async ([, tookMs, statements]) => {
  const written: string[] = [];
  const db = { $executeRaw: async (_: unknown, ...values: unknown[]) => written.push(JSON.stringify(values)) };
  const journal = new Journal(
    db as never,
    "task",
    { ticket: { id: 1, lease: 0 }, attempt: undefined } as never,
    () => {},
  );
  journal.charge({ model: "dear-model", steps: 1, inputTokens: 1, cachedTokens: 0, outputTokens: 1, cost: 1 });
  journal.hurryAfter(tookMs);
  await Promise.resolve();
  journal.transcript(0, "the reply");
  await new Promise(setImmediate);
  expect(written).toEqual(Array(statements).fill(expect.stringMatching(/dear-model.*the reply/)));
});
