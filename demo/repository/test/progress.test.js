import assert from "node:assert/strict";
import { test } from "node:test";
import { formatProgress } from "../src/index.js";

test("formatProgress estimates the time left from the pace so far", () => {
  assert.equal(formatProgress({ done: 25, total: 100, elapsedMs: 10_000 }), "25%, 30s left");
});

test("formatProgress makes no estimate before the first item", () => {
  assert.equal(formatProgress({ done: 0, total: 100, elapsedMs: 500 }), "0%");
});

test("formatProgress counts down to zero", () => {
  assert.equal(formatProgress({ done: 999, total: 1000, elapsedMs: 10_000 }), "99%, 0s left");
});
