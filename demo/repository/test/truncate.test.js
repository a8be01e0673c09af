import assert from "node:assert/strict";
import { test } from "node:test";
import { truncate } from "../src/index.js";

test("truncate leaves short text alone", () => {
  assert.equal(truncate("Done", 4), "Done");
});

test("truncate counts the ellipsis", () => {
  assert.equal(truncate("Resolving dependencies", 10), "Resolving…");
});
