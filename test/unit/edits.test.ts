import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { keepLineEnds, replaceText } from "../../sandbox-image/agent/tools/replace-text.ts";
import { mergeLines, parseHunks, type Side } from "../../sandbox-image/agent/workspace/merge-lines.ts";

fc.configureGlobal({ seed: 1, numRuns: 500 });

describe("replaceText", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "\n", "é", "$&") });

  test("leaves every other byte as it is", () => {
    const noise = fc.array(fc.constantFrom(0, 10, 13, 65, 0xc3, 0xfc)).map((bytes) => Buffer.from(bytes));
    fc.assert(
      fc.property(noise, noise, (before, after) => {
        const around = (word: string) => Buffer.concat([before, Buffer.from(word), after]);
        expect(replaceText(around("old"), "old", "$& new", false).content).toEqual(around("$& new"));
      }),
    );
  });

  test("does what a plain replacement does, in the file's own line ends", () =>
    fc.assert(
      fc.property(fc.array(text, { minLength: 2 }), text, text, fc.boolean(), (parts, wanted, replacement, crlf) => {
        fc.pre(wanted !== "" && wanted !== replacement);
        const stored = (content: string) => Buffer.from(crlf ? content.replaceAll("\n", "\r\n") : content);
        const file = `top\n${parts.join(wanted)}`;
        const { content } = replaceText(stored(file), wanted, replacement, true);
        expect(content).toEqual(stored(file.split(wanted).join(replacement)));
      }),
    ));

  test.for([
    ["aaa", "aa", "b", "more than once"],
    ["a", "b", "c", "not in the file"],
    ["a", "", "c", "empty"],
    ["a", "a", "a", "the same"],
    ["\xfc a", "a", "ü", "not UTF-8"],
  ])("in %j, refuses to turn %j into %j", ([file, wanted, replacement, reason]) => {
    expect(() => replaceText(Buffer.from(file, "latin1"), wanted, replacement, false)).toThrow(reason);
  });

  test("a whole file that is written anew keeps CRLF only if it had nothing else", () => {
    expect(keepLineEnds(Buffer.from("a\r\nb\r\n"), "c\nd\n")).toBe("c\r\nd\r\n");
    expect(keepLineEnds(Buffer.from("a\r\nb\n"), "c\nd\n")).toBe("c\nd\n");
  });
});

describe("mergeLines", () => {
  /** `edits` holds what each line of the origin becomes, or nothing where it stays. */
  function sideOf(origin: string[], edits: (string[] | undefined)[]): Side {
    const lines = [];
    const hunks = [];
    for (const [start, line] of origin.entries()) {
      const newStart = lines.length;
      lines.push(...(edits[start] ?? [line]));
      if (edits[start]) hunks.push({ start, end: start + 1, newStart, newEnd: lines.length });
    }
    return { text: lines.join(""), hunks };
  }

  test("takes each side's changes, neighbours too, and the winner's where both changed a line", () => {
    const edit = (line: string) =>
      fc.option(fc.array(fc.constant(line), { maxLength: 3 }), { nil: undefined, freq: 2 });
    fc.assert(
      fc.property(fc.array(fc.tuple(edit("winner\n"), edit("other\r\n"))), (pairs) => {
        const origin = pairs.map((_, index) => `${index}\n`);
        const side = (which: 0 | 1) =>
          sideOf(
            origin,
            pairs.map((pair) => pair[which]),
          );
        expect(mergeLines(origin.join(""), side(0), side(1))).toEqual({
          text: pairs.flatMap(([winner, other], index) => winner ?? other ?? origin[index]).join(""),
          clashed: pairs.some(([winner, other]) => winner && other),
        });
      }),
    );
  });

  test("an appended line stays on a line of its own when the one before it loses its ending", () => {
    const agent = { text: "a\nsetup\nagent\n", hunks: parseHunks("\n@@ -2,0 +3 @@") };
    const withoutSetup = { text: "a", hunks: parseHunks("\n@@ -1,2 +1 @@") };
    expect(mergeLines("a\nsetup\n", agent, withoutSetup)).toEqual({ text: "a\nagent\n", clashed: false });
  });
});
