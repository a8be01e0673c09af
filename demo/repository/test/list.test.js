import assert from "node:assert/strict";
import { test } from "node:test";
import { commaList } from "../src/index.js";

test("commaList puts the conjunction before the last item", () => {
  assert.equal(commaList(["lint", "test", "build"]), "lint, test and build");
  assert.equal(commaList(["yes", "no"], "or"), "yes or no");
});

test("commaList needs no conjunction for fewer than two items", () => {
  assert.equal(commaList(["lint"]), "lint");
  assert.equal(commaList([]), "");
});
