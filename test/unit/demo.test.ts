import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readRecording } from "../../core/models/replay.ts";
import { packagePath } from "../../core/package.ts";
import { replaceText } from "../../sandbox-image/agent/tools/editing/replace-text.ts";
import { temporaryFolder } from "../support/folders.ts";

const { conversations } = await readRecording("demo");

// The browser's first run plays one of these through the whole product.
test.for(conversations)("the demo's edits fit its repository, and its tests then pass: $prompt", ({ turns }) => {
  const cwd = temporaryFolder("demo");
  cpSync(packagePath("demo", "repository"), cwd, { recursive: true });
  for (const { name, input } of turns.flatMap(({ calls }) => calls)) {
    const { path = "", content, old_text, new_text, replace_all, command } = input as Record<string, string>;
    const file = join(cwd, path);
    if (name === "write") writeFileSync(file, content);
    if (name === "edit")
      writeFileSync(file, replaceText(readFileSync(file), old_text, new_text, Boolean(replace_all)).content);
    if (command?.startsWith("sed ")) execFileSync("bash", ["-c", command.split("&&")[0]], { cwd });
  }
  expect(String(execFileSync(process.execPath, ["--test", "--test-reporter=tap"], { cwd }))).toContain("# fail 0");
});
