import { defineConfig } from "vitest/config";

/** The tests that need no Docker, database or network, and so can run in Drydock's own sandbox. */
export default defineConfig({
  test: {
    include: [
      "unit/*",
      "agent/{compaction,rules}",
      "browser/{review-parts,transcript-entries}",
      "cli/{infer,output}",
      "environments/{detect,settings}",
      "github/text",
      "guards/{channel,parsers}",
      "infra/processes",
      "knowledge/library",
      "models/environment",
      "outside/wires",
      "proof/{changes,judge,showing}",
    ].map((name) => `test/${name}.test.ts`),
    testTimeout: 180_000,
  },
});
