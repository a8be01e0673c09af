import { test } from "vitest";
import { planInstallation } from "../../worker/packages/installers.ts";
import { createRepo } from "../support/git.ts";
import { shell, textOf, tool } from "../support/model.ts";
import { startSuite } from "../support/suite.ts";

const { model, drydock } = await startSuite();
const approve = (id: string) => drydock.client.call("approveTask", { params: { id } });
const request = (...packages: string[]) => tool("request_packages", { packages, reason: "It is needed." });
const lastSaid = (marker: string) =>
  model.requests
    .findLast((one) => one.marker === marker)
    .messages.filter(({ role }) => role === "user")
    .map(textOf)
    .join("\n");

const project = {
  "package.json": `${JSON.stringify({ name: "app", version: "1.0.0", scripts: { preinstall: "touch ~/script-ran", test: "node main.js" } }, null, 2)}\n`,
  "package-lock.json": JSON.stringify({ name: "app", lockfileVersion: 3, packages: { "": { name: "app" } } }),
  ".gitignore": "node_modules\n",
  ".drydock.yml": "setup: none\nrefresh: none\n",
  "main.js": "",
};

test.concurrent("a library is added once a person approves, for this task alone and for its follow-ups", async ({
  expect,
}) => {
  const repo = createRepo(project);
  model.script("add is-number", [
    shell(
      `echo 'require("is-number")' > main.js; echo 'registry=http://127.0.0.1:1/' > .npmrc; sed -i s/app/renamed/ package.json`,
    ),
    request("is-number@7.0.0"),
    shell("rm .npmrc; node main.js && ls ~/script-ran"),
    "Added it.",
  ]);
  model.script("is it there", [shell("ls node_modules"), "Looked."]);
  const { id } = await drydock.submit(repo, "add is-number");
  const { waitingFor } = await drydock.until(id, "waiting");
  expect(waitingFor).toEqual({ code: "packages", message: "The agent asks to install is-number@7.0.0: It is needed." });

  await approve(id);
  const { result } = await drydock.until(id, "completed");
  expect(result.proof.verdict).toBe("passed");
  expect(model.toolOutputs("add is-number").at(-1)).toMatch(/^ls: cannot access '.*script-ran'/);
  const files = repo.files(result.branch);
  expect(JSON.parse(files["package.json"])).toMatchObject({
    name: "renamed",
    dependencies: { "is-number": expect.stringContaining("7.0.0") },
  });
  expect(JSON.parse(files["package-lock.json"]).packages).toHaveProperty(["node_modules/is-number"]);

  await drydock.say(id, "is it there");
  await drydock.until(id, "completed");
  expect(model.toolOutputs("is it there")).toEqual(["is-number\n"]);
  await drydock.run(repo, "is it there");
  expect(model.toolOutputs("is it there")[0]).toContain("No such file");
});

test.concurrent("the settings can approve, and a package that does not exist goes back to the agent", async ({
  expect,
}) => {
  const repo = createRepo({ ...project, ".drydock.yml": `${project[".drydock.yml"]}approve_packages: [is-*]\n` });
  model.script("without asking", [
    request("is-number@999.0.0"),
    request("is-number"),
    request("left-pad"),
    "Did without.",
  ]);
  const { id } = await drydock.submit(repo, "without asking");
  expect((await drydock.until(id, "waiting")).waitingFor.message).toContain("left-pad");
  expect(lastSaid("without asking")).toMatch(/is-number could not be installed[\s\S]*Installed: is-number\./);

  await drydock.say(id, "No, do without.");
  const { result } = await drydock.until(id, "completed");
  expect(lastSaid("without asking")).toContain("were not installed");
  expect(Object.keys(JSON.parse(repo.files(result.branch)["package.json"]).dependencies)).toEqual(["is-number"]);
  await expect(approve(id)).rejects.toThrow("not waiting for approval");
});

test.for([
  [
    "npm",
    [
      "https://example.com/x.tgz",
      "user/repo",
      "github:a/b",
      "../x",
      "x.tgz",
      "x@file:y",
      "x@npm:y",
      "x@a/b",
      "--global",
      "x; id",
    ],
  ],
  ["pip", ["git+https://example.com/x", "x @ https://example.com/x", "./x", "x.whl", "-rfile", "--index-url=x"]],
  ["Cargo", ["--git", "a/b"]],
  ["Go", ["./x", "-u", "all"]],
])("%s takes names from its registry and nothing else", ([manager, specs], { expect }) => {
  for (const spec of specs)
    expect(planInstallation({ packages: [spec], reason: "" }, [manager])).toContain("is not a package");
});

test("a combination has the packages that its parts added", async ({ expect }) => {
  const repo = createRepo({ ...project, ".drydock.yml": `${project[".drydock.yml"]}approve_packages: is-number\n` });
  model.script("part with a library", [request("is-number"), shell(`echo 'require("is-number")' > main.js`), "Added."]);
  model.script("part without", [shell("touch other"), "Touched."]);
  const parts = await Promise.all(["part with a library", "part without"].map((prompt) => drydock.run(repo, prompt)));
  model.script("Combine these changes into one", ["Nothing conflicts."]);
  const { id } = await drydock.client.call("combineTasks", { body: { tasks: parts.map((part) => part.id) } });
  expect((await drydock.until(id, "completed")).result.proof.verdict).toBe("passed");
});
