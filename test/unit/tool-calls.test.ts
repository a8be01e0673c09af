import { execFileSync } from "node:child_process";
import { posix } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { mendCall, pathsOf, repositoryPath } from "../../protocol/tool-calls.ts";

fc.configureGlobal({ seed: 1, numRuns: 300 });

const patch = "*** Begin Patch\n*** Delete File: ./a\n*** Update File: /workspace/b\n*** Move to: ../c\n*** End Patch";

test.for([
  ["Bash", { command: "ls", timeout: 120_000, description: "List" }, "shell", { command: "ls", timeout_seconds: 120 }],
  [
    "bash",
    { cmd: "ls", timeout: "30", run_in_background: "False" },
    "shell",
    { command: "ls", timeout_seconds: 30, background: false },
  ],
  ["functions.shell", { command: ["bash", "-lc", "a | b"], workdir: "/workspace/" }, "shell", { command: "a | b" }],
  ["shell", { command: ["rm", "a b"], cwd: "my app" }, "shell", { command: "cd 'my app' || exit\nrm 'a b'" }],
  ["shell", { command: ["apply_patch", patch] }, "apply_patch", { patch }],
  ["shell", { command: `apply_patch <<"EOF"\n${patch}\nEOF\n` }, "apply_patch", { patch }],
  ["apply_patch", { input: patch }, "apply_patch", { patch }],
  ["Read", { filePath: "7", offset: "10", limit: null }, "read", { path: "7", offset: 10 }],
  [
    "str_replace",
    { file_path: "a", oldString: "1", new_str: "true" },
    "edit",
    { path: "a", old_text: "1", new_text: "true" },
  ],
  ["Grep", { query: "a", include: "*.ts" }, "search", { pattern: "a", glob: "*.ts" }],
] as const)("%s with %j is mended, once and for all", ([name, input, mendedName, mendedInput]) => {
  const mended = { name: mendedName, input: mendedInput };
  expect(mendCall({ name, input })).toEqual(mended);
  expect(mendCall(mended)).toEqual(mended);
});

test.for([
  ["shell", { command: ["rm", "a", "&&", "echo", "b"] }],
  ["shell", '{"command": "rm -r /workspace/bu'],
  ["write", { path: "a", file_path: "b", content: "", append: true }],
  ["use_tool", { file_path: null, description: "1" }],
  ["constructor", {}],
] as const)("%s with %j has no single reading, or is not ours, and stays", ([name, input]) => {
  expect(mendCall({ name, input })).toEqual({ name, input });
});

test("a command's words reach the program as they were", () => {
  const words = fc.sample(fc.string({ unit: fc.constantFrom(..."a '\"$`\\\n*~#é") }), 200);
  const { command } = mendCall({ name: "shell", input: { command: ["printf", "%s\\0", ...words] } }).input as {
    command: string;
  };
  expect(execFileSync("bash", ["-c", command], { encoding: "utf8" }).split("\0").slice(0, -1)).toEqual(words);
});

test("a call's paths are all told, and no input breaks that", () => {
  expect(pathsOf({ name: "apply_patch", input: { patch } })).toEqual(
    ["a", "b", "/c"].map((path) => ({ path, writes: true })),
  );
  expect(pathsOf({ name: "search", input: { pattern: "a" } })).toEqual([{ path: ".", writes: false }]);
  const name = fc.constantFrom("shell", "read", "edit", "apply_patch");
  const input = fc.oneof(fc.jsonValue(), fc.dictionary(fc.constantFrom("path", "patch", "cmd", "cwd"), fc.jsonValue()));
  fc.assert(fc.property(fc.record({ name, input }), (call) => Array.isArray(pathsOf(mendCall(call)))));
});

test("each place has one spelling", () =>
  fc.assert(
    fc.property(fc.array(fc.constantFrom("", ".", "..", "workspace", "workspace2", "a")), (parts) => {
      const absolute = posix.resolve("/workspace", parts.join("/"));
      const relative = posix.relative("/workspace", absolute);
      expect(repositoryPath(parts.join("/"))).toBe(relative.startsWith("..") ? absolute : relative || ".");
    }),
  ));
