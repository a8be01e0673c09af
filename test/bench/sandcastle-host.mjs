// Runs Sandcastle's tasks in a process of its own, so that they never hold up the model.
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [cwd, settings] = process.argv.slice(2);
const { packages, model, sandbox } = JSON.parse(settings);
const load = (file) => import(pathToFileURL(join(packages, "node_modules/@ai-hero/sandcastle/dist", file)).href);
const { run, codex } = await load("index.js");
const { docker } = await load("sandboxes/docker.js");

process.on("message", ({ branch, prompt, timeoutMs }) => {
  const task = { cwd, prompt, branchStrategy: { type: "branch", branch }, signal: AbortSignal.timeout(timeoutMs) };
  run({ ...task, agent: codex(model), sandbox: docker(sandbox) }).then(
    () => process.send({ branch }),
    (error) => process.send({ branch, error: String(error) }),
  );
});
process.send("ready");
