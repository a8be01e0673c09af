import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/global-setup.ts",
    maxWorkers: 2,
    // Tests run real containers and servers. These limits catch a hang; they do not measure speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    teardownTimeout: 90_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
