import assert from "node:assert/strict";
import { test } from "node:test";
import { ordinal } from "../src/index.js";

test("ordinal follows the last digit", () => {
  assert.deepEqual([1, 2, 3, 4, 22, 101].map(ordinal), ["1st", "2nd", "3rd", "4th", "22nd", "101st"]);
});

test("ordinal ends the teens in th", () => {
  assert.deepEqual([11, 12, 13].map(ordinal), ["11th", "12th", "13th"]);
});
