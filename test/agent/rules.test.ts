import { expect, test } from "vitest";
import { layOver, parseSaved } from "../../core/environments/saved.ts";
import { rulesOf } from "../../protocol/repo-settings.ts";
import { commandsIn } from "../../worker/run/rules/commands.ts";
import { pathJudge } from "../../worker/run/rules/paths.ts";
import { Rules } from "../../worker/run/rules/rules.ts";

function verdict(settings: string, command: string): string {
  const rules = new Rules(rulesOf(parseSaved(settings)), { permitted: undefined, canAsk: false });
  const refusal = rules.refusalOf({ id: "1-0", name: "shell", input: { command } });
  return refusal ? (refusal.includes("forbid") ? "deny" : "ask") : "allow";
}

test.for([
  "git push",
  "git  'push' origin",
  "true # why\ngit push",
  "A=1 /usr/bin/git push",
  "if true; then git push; fi",
  'echo "`git push`"',
  "cat <<E\n$(git push)\nE",
  "timeout -s KILL 5 git push",
  "bash -lc 'cd x && git push'",
  "eval git push",
  "f() { git push; }",
  "npm publish --tag next --force",
])("a denied command is found in %j", (command) => {
  expect(verdict('commands: {deny: [git push, "npm * --force"]}', command)).toBe("deny");
});

test.for(["git pushy", "echo git push", "cat > doc <<'E'\ngit push\nE", "git commit -m 'git push'", "echo 'unclosed"])(
  "%j only mentions it",
  (command) => expect(verdict("commands: {deny: git push}", command)).toBe("allow"),
);

test("wrappers inside wrappers are read once each", () => {
  expect(commandsIn(`${"env eval ".repeat(40)}true`).length).toBeLessThan(100);
});

test("allow makes exceptions to ask, for each command of a script, and never to deny", () => {
  const settings = 'commands: {deny: "npm * --force", ask: "*", allow: [npm, "ls *"]}';
  const commands = ["ls", "npm test | ls -l", "ls; rm x", "ls $(rm x)", "./npm test", "npm i --force"];
  expect(commands.map((command) => verdict(settings, command))).toEqual([
    "allow",
    "allow",
    "ask",
    "ask",
    "ask",
    "deny",
  ]);
});

test("paths are matched as in .gitignore, and saved rules add to the file's", () => {
  const file = parseSaved('Paths:\r\n  Deny:\r\n    - migrations/\r\n    - "*.lock"\r\n  ask: [/ci]\r\n');
  const judge = pathJudge(rulesOf(layOver(file, parseSaved("paths: {allow: ci/notes.md, deny: LICENSE}"))).paths);
  const paths = [
    "db/Migrations/1.sql",
    "a/b.lock",
    "LICENSE",
    "ci/run",
    "ci/notes.md",
    "src/ci/x",
    "/tmp/a.lock",
    "...",
  ];
  expect(paths.map(judge)).toEqual(["deny", "deny", "deny", "ask", "allow", "allow", "allow", "allow"]);
});
