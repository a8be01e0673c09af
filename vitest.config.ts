import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** These take a minute or so. Started last, one of them would run on alone while the other cores idle. */
const LONGEST = ["browser/dashboard", "infra/release", "faults/faults", "browser/lists", "proof/proof", "e2e/recovery"];

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isLong = ({ moduleId }: TestSpecification) => LONGEST.some((name) => moduleId.endsWith(`${name}.test.ts`));
    return (await super.sort(files)).toSorted((a, b) => Number(isLong(b)) - Number(isLong(a)));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/global-setup.ts",
    maxWorkers: 2,
    sequence: { sequencer: LongestFirst },
    // Tests run real containers and servers. These limits catch a hang; they do not measure speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    teardownTimeout: 90_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
