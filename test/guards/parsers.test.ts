import fc from "fast-check";
import { expect, test } from "vitest";
import { Failure } from "../../core/failure.ts";
import { PARSERS } from "./parsers.ts";

fc.configureGlobal({ seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 200) });

const ODDITIES = [
  "null",
  "[]",
  "{}",
  "[null]",
  "1",
  "true",
  '""',
  '"__proto__"',
  '"constructor"',
  "\0",
  "\uFEFF",
  "\r\n",
  "\ud83d",
  "${",
  "$(",
  "",
];
/** A bracketed value, a string, a word, or any one character. */
const PIECES = /\[[^[\]]*\]|\{[^{}]*\}|"[^"]*"|\w+|./gs;

/** The sample, with some of its pieces replaced: by others of its own, by odd values, or by anything. */
function damaged(sample: string) {
  const pieces = sample.match(PIECES);
  const replacement = fc.oneof(fc.constantFrom(...pieces), fc.constantFrom(...ODDITIES), fc.string({ unit: "binary" }));
  const change = fc.tuple(fc.nat(pieces.length - 1), replacement);
  return fc
    .array(change, { minLength: 1, maxLength: 3 })
    .map((changes) => Object.assign([...pieces], Object.fromEntries(changes)).join(""));
}

test.for(PARSERS)("%s, however damaged, is read or refused with a cause", ([, sample, parse]) => {
  expect(parse(sample)).toBeTruthy();
  fc.assert(
    fc.property(damaged(sample), (text) => {
      try {
        parse(text);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
      }
    }),
  );
});
