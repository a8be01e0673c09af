import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parsePatch } from "../../protocol/patch.ts";
import { applyChunks } from "../../sandbox-image/agent/tools/editing/apply-chunks.ts";
import { inStyleOf, replaceText } from "../../sandbox-image/agent/tools/editing/replace-text.ts";
import { mergeLines, parseHunks, type Side } from "../../sandbox-image/agent/workspace/merge-lines.ts";

fc.configureGlobal({ seed: 1, numRuns: 500 });

/** UTF-8, except that "\xfc" stands for that one byte. */
const bytesOf = (text: string) => Buffer.from(text, text.includes("\xfc") ? "latin1" : "utf8");

/** A file in any style, the same with one line changed, and that place as a careless model quotes it. */
const oneLineChange = fc
  .record({
    lines: fc.array(
      fc.record({
        depth: fc.nat(3),
        word: fc.constantFrom(["x", "x"], ["it’s", "it's"], ["中文", "中文"], ["f\xfcr", "f\uFFFDr"]),
        trail: fc.constantFrom("", " ", "\t"),
        end: fc.constantFrom("\n", "\r\n"),
      }),
      { minLength: 1 },
    ),
    pick: fc.nat(),
    mark: fc.constantFrom("", "\uFEFF"),
    unit: fc.constantFrom("\t", "    "),
    tail: fc.constantFrom(undefined, "", "\n"),
  })
  .map(({ lines, pick, mark, unit, tail }) => {
    const target = pick % lines.length;
    const file = (value: string) => {
      const pieces = lines.flatMap(({ depth, word, trail, end }, n) => [
        unit.repeat(depth) + (n === target ? value : `${n}: ${word[0]}${trail}`),
        end,
      ]);
      return Buffer.concat([mark, ...(tail === undefined ? pieces.slice(0, -1) : [...pieces, tail])].map(bytesOf));
    };
    const quoted = lines.map(({ depth, word }, n) => `${"    ".repeat(depth)}${n}: ${word[1]}`);
    const indent = "    ".repeat(lines[target].depth);
    return {
      before: file("old;"),
      after: file("new;"),
      above: quoted.slice(Math.max(0, target - 2), target),
      old: `${indent}old;`,
      fresh: `${indent}new;`,
      below: quoted.slice(target + 1, target + 3),
    };
  });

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
    ["x\na \nb\n a\n b\na\t\nb", "a\nb", "c", "more than once, at lines 2, 6."],
    ["it’s\nit‘s", "it's", "c", "more than once, at lines 1, 2."],
    ["if a:\n  b\nc\n", "if a:\n  b\n  c", "if a:\n  d\n  c", "indented otherwise"],
    ["  a\n", "    a", "  a", "new_text already is"],
    ["top\nfirst line\nsecond\n", "first line\n2nd", "c", "closest lines are:\n2\tfirst line\n3\tsecond"],
    ["a\n\nb", " \n", "c", "not in the file"],
    ["a", "b", "c", "not in the file"],
    ["a", "", "c", "empty"],
    ["a", "a", "a", "the same"],
    ["\xfc a", "a", "ü", "not UTF-8"],
  ])("in %j, refuses to turn %j into %j", ([file, wanted, replacement, reason]) => {
    expect(() => replaceText(bytesOf(file), wanted, replacement, false)).toThrow(reason);
  });

  test.for([
    ["It’s 5 o’clock — “late”.", "It's 5 o'clock - \"", "It's 6 o'clock - \"", "It’s 6 o’clock — “late”."],
    ["a  \r\nb \r\nc\t\r\n", "a\nb\nc", "a\nB\nc", "a  \r\nB\r\nc\t\r\n"],
    [
      "\tif a {\n\t\tb\n\t}",
      "    if a {\n        b",
      "    if a {\n        c\n            d",
      "\tif a {\n\t\tc\n\t\t\td\n\t}",
    ],
    ["    if a:\n      b\n", "if a:\n  b", "if a:\n  b\n\nc", "    if a:\n      b\n\n    c\n"],
    ["a\n  b\n", "    a\n      b\n", "    a\n      c\n", "a\n  c\n"],
    ["\uFEFFa \nb\n", "a\nb", "b", "\uFEFFb\n"],
    ["# f\xfcr\nx = 1\n", "# f\uFFFDr\nx = 1", "# f\uFFFDr\nx = 2", "# f\xfcr\nx = 2\n"],
  ])("in %j, loosely turns %j into %j", ([file, wanted, replacement, expected]) => {
    expect(replaceText(bytesOf(file), wanted, replacement, false)).toMatchObject({
      content: bytesOf(expected),
      loosely: true,
    });
  });

  test("changes one line of any file and no other byte, however the model misquotes its neighbours", () =>
    fc.assert(
      fc.property(oneLineChange, ({ before, after, above, old, fresh, below }) => {
        const quote = (line: string) => [...above, line, ...below].join("\n");
        expect(replaceText(before, quote(old), quote(fresh), false).content).toEqual(after);
      }),
    ));

  test("a whole file that is written anew keeps its byte-order mark, and CRLF if it had nothing else", () => {
    expect(inStyleOf(Buffer.from("\uFEFFa"), "b")).toBe("\uFEFFb");
    expect(inStyleOf(Buffer.from("a\r\nb\r\n"), "c\nd\n")).toBe("c\r\nd\r\n");
    expect(inStyleOf(Buffer.from("a\r\nb\n"), "c\nd\n")).toBe("c\nd\n");
  });
});

describe("a patch", () => {
  const wrap = (body: string) => `*** Begin Patch\n${body}\n*** End Patch`;
  function patched(file: Buffer, chunks: string) {
    const [update] = parsePatch(wrap(`*** Update File: f\n${chunks}`));
    return applyChunks(file, update.kind === "update" ? update.chunks : []);
  }

  test("changes one line of any file and no other byte", () =>
    fc.assert(
      fc.property(oneLineChange, ({ before, after, above, old, fresh, below }) => {
        const context = (lines: string[]) => lines.map((line) => ` ${line}`);
        const chunk = [...context(above), `-${old}`, `+${fresh}`, ...context(below)];
        expect(patched(before, chunk.join("\n"))).toEqual(after);
      }),
    ));

  test.for([
    [
      "def a():\n  x\ndef b():\n  x\ndef c():\n  x\n",
      "@@ def b\n-  x\n+  y",
      "def a():\n  x\ndef b():\n  y\ndef c():\n  x\n",
    ],
    ["A\nf\nx\nB\nf\nx\n", "@@ B\n@@ f\n-x\n+y", "A\nf\nx\nB\nf\ny\n"],
    ["x\nx\n", "-x\n+1\n@@\n-x\n+2", "1\n2\n"],
    ["x\nx\n", "-x\n+y\n*** End of File", "x\ny\n"],
    ["a\r\nb", "+c", "a\r\nb\r\nc"],
    ["", "@@\n+a", "a\n"],
    ["a\n\nb\n", "@@ -1,3 +1,3 @@\n a\n\n-b\n+c\n\n", "a\n\nc\n"],
    ["  a\n  b\n", "  a\n+  c\n  b", "  a\n  c\n  b\n"],
    ["a\rb\r", "-a\rb\n+c", "c\r"],
  ])("in %j, %j applies", ([file, chunks, expected]) => {
    expect(patched(bytesOf(file), chunks).toString()).toBe(expected);
  });

  test.for([
    ["x\nx\n", "-x\n+y", "Chunk 1 fits at lines 1, 2."],
    ["f\nx\nf\nx\n", "@@ f\n-x\n+y", "fits at lines 2, 4."],
    ["a\nb\n", "-b\n@@\n-a", "Chunk 2 overlaps the one before it, or lies above it"],
    ["a\n", "@@ b\n-a", '"@@ b", which is not there'],
    ["a\nb\n", "@@ a\n+c", "Add a line of context"],
    ["a\nb\n", "-a\n*** End of File", "not at the end of the file"],
    ["\xfc\na\n", "-a\n+é", "not UTF-8"],
    ["a\n", " a", "changes nothing"],
    ["a\n", "a\n+b", 'cannot be read at "a"'],
  ])("in %j, %j is refused", ([file, chunks, reason]) => {
    expect(() => patched(bytesOf(file), chunks)).toThrow(reason);
  });

  test("may come in a here-document or with CRLF, but not without its end", () => {
    const patch = wrap("*** Add File: a b\n+1\n\n+2\n*** Delete File: c\n*** Update File: d\n*** Move to: e");
    for (const spelling of [patch, `apply_patch <<'EOF'\n${patch}\nEOF\n`, patch.replaceAll("\n", "\r\n")]) {
      expect(parsePatch(spelling)).toEqual([
        { kind: "add", path: "a b", content: "1\n\n2\n" },
        { kind: "delete", path: "c" },
        { kind: "update", path: "d", moveTo: "e", chunks: [] },
      ]);
    }
    for (let end = 16; end < patch.length; end++) expect(() => parsePatch(patch.slice(0, end))).toThrow("cut off");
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
