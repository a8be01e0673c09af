import assert from "node:assert/strict";
import { test } from "node:test";
import { formatBytes } from "../src/index.js";

test("formatBytes picks the largest unit that fits", () => {
  assert.equal(formatBytes(999), "999 B");
  assert.equal(formatBytes(1_500_000), "1.5 MB");
});

test("formatBytes moves up a unit when rounding reaches it", () => {
  assert.equal(formatBytes(999_999), "1 MB");
});
