import assert from "node:assert/strict";
import { test } from "node:test";
import { formatDuration } from "../src/index.js";

test("formatDuration starts at the largest unit that it needs", () => {
  assert.equal(formatDuration(95_000), "1m 35s");
  assert.equal(formatDuration(3_725_000), "1h 2m 5s");
});

test("formatDuration rounds to the nearest second", () => {
  assert.equal(formatDuration(1_600), "2s");
});
