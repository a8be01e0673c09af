import { createPatch } from "diff";
import fc from "fast-check";
import { parseDiff } from "react-diff-view";
import jsx from "refractor/jsx";
import { expect, test } from "vitest";
import { blocksOf, gapsAround, lineOn, unchanged } from "../../web/task/review/blocks.ts";
import { highlight } from "../../web/task/review/highlight.ts";
import { notesOn } from "../../web/task/review/notes.ts";
import { treeRows } from "../../web/task/review/tree.ts";

const HEADER = "diff --git a/f b/f\nindex 1111111..2222222 100644\n--- a/f\n+++ b/f\n";

const text = (lines: string[]) => lines.map((line) => `${line}\n`).join("");
const textOf = (node) => node.value ?? node.children.map(textOf).join("");

/** Two versions of a file. Most lines are kept, and some look like the parts of a patch. */
const versions = fc
  .array(
    fc.tuple(
      fc.constantFrom("kept", "kept", "kept", "kept", "kept", "kept", "old", "new"),
      fc.constantFrom("let a = 1;", "", "/* open", "-- x", "++ y", "@@ -1 +1 @@", "diff --git a b", "\\ z", "é\r"),
      fc.integer({ min: 1, max: 30 }),
    ),
    { minLength: 1, maxLength: 12 },
  )
  .map((runs) => {
    const without = (kind: string) =>
      runs.flatMap(([its, line, length], run) =>
        its === kind ? [] : Array.from({ length }, (_, index) => (index % 2 ? `${line} ${run}.${index}` : line)),
      );
    return { old: without("new"), new: without("old") };
  })
  .filter((file) => file.old.length > 0 && file.new.length > 0 && text(file.old) !== text(file.new));

test("blocks and gaps show every line of both versions once, under its own number and in its own colours", () => {
  fc.assert(
    fc.property(versions, fc.constantFrom("unified", "split"), (file, view) => {
      const patch = createPatch("f", text(file.old), text(file.new), "", "", { context: 3 });
      const [{ hunks }] = parseDiff(HEADER + patch.slice(patch.indexOf("\n@@") + 1));
      const blocks = gapsAround(hunks)
        .flatMap((gap, index) => [unchanged(file.new, gap), hunks[index]?.changes ?? []])
        .flatMap((run) => blocksOf(run, view));

      for (const side of ["old", "new"] as const) {
        const shown = blocks.flatMap((block) => {
          const tokens = highlight(jsx, block)[side];
          return block.run.slice(block.start, block.end).flatMap((change) => {
            const number = lineOn(side, change);
            return number ? [[number, change.content, tokens[number - 1].map(textOf).join("")]] : [];
          });
        });
        expect(shown).toEqual(file[side].map((line, index) => [index + 1, line, line]));
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});

test.each([
  ["@@ -1 +1 @@\n-a\n+b\n", []],
  ["@@ -1 +1 @@\n-a\n+a\r\n", ["The changed lines now end in CRLF."]],
  ["@@ -1 +1 @@\n-a\r\n+a\n", ["The changed lines now end in LF."]],
  ["@@ -1 +1 @@\n-a\r\n+b\r\n", []],
  ["@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n", ["No newline at the end of the file."]],
  ["@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n", ["The file now ends in a newline."]],
  ["@@ -1 +1 @@\n-a\n+a\r\u202E\n", [expect.stringContaining("reorder text")]],
])("what the lines of %j hide is said in words", (hunk, notes) => {
  expect(notesOn(HEADER + hunk)).toEqual(notes);
});

test("a mode is named unless it is the usual one for a new file", () => {
  const notes = (lines: string) => notesOn(`diff --git a/f b/f\n${lines}\n`);
  expect(notes("new file mode 100644")).toEqual([]);
  expect(notes("new file mode 120000")).toEqual(["It is now a symbolic link."]);
  expect(notes("old mode 100644\nnew mode 100755")).toEqual(["It is now an executable file."]);
});

test("the tree joins lone folders, hides what is in a closed one, and keeps a file apart from its namesake", () => {
  const files = ["a", "a/b/c/one", "a/b/c/two", "d/e/f", "d/g"].map((path) => ({ path }));
  const rows = treeRows(files, ["d/e/"]).map(({ depth, name }) => `${" ".repeat(depth)}${name}`);
  expect(rows).toEqual(["a", "a/b/c", " one", " two", "d", " e", " g"]);
});
