import fc from "fast-check";
import { expect, test } from "vitest";
import { exitCodeOf } from "../../cli/client/exit-codes.ts";
import { defuse } from "../../cli/client/output.ts";
import { Transcript } from "../../cli/client/transcript.ts";

const options = { seed: 7 };

test("no control character but tab and line feed is left in any text", () => {
  const unit = fc.integer({ min: 0, max: 0xff }).map((code) => String.fromCharCode(code));
  fc.assert(
    fc.property(fc.string({ unit }), (text) => !/\p{Cc}/u.test(defuse(text).replace(/[\t\n]/g, ""))),
    options,
  );
});

test("a transcript reads the same however its text was cut, also between attempts", () => {
  const read = (pieces: string[]) => {
    const transcript = new Transcript({ attempts: 2 });
    const lines = pieces.flatMap((text) =>
      [1, 2].flatMap((attempt) => transcript.add({ type: "text", text, attempt })),
    );
    return [...lines, ...transcript.end()].filter(([margin]) => margin.text === "[1] ");
  };
  const unit = fc.constantFrom("a", "\n", "\r", "\x1B", "[", "1", "m");
  fc.assert(
    fc.property(fc.array(fc.string({ unit })), (pieces) => {
      expect(read(pieces)).toEqual(read([pieces.join("")]));
    }),
    options,
  );
});

test.for([
  ["passed", "npm test", 0],
  ["no_worse", "npm test", 0],
  ["untested", null, 0],
  ["untested", "npm test", 4],
  ["failed", "npm test", 3],
])("the verdict %s, with the test command %s, exits with %i", ([verdict, command, code]) => {
  expect(exitCodeOf({ status: "completed", result: { commit: "c", proof: { verdict, command } } })).toBe(code);
});
