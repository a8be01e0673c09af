import { afterAll } from "vitest";
import { startDrydock } from "../support/drydock.ts";
import { shell, startModel } from "../support/model.ts";

/** One Drydock for a test file, and a way to have its agent run one command. */
export async function startHarness(env = {}) {
  const model = await startModel();
  const drydock = await startDrydock({ model, env });
  afterAll(() => Promise.all([drydock.close(), model.close()]));
  let tasks = 0;

  async function outcome(id, marker) {
    const task = await drydock.ended(id, 170_000);
    const events = await drydock.events(id);
    const texts = (wanted) => events.filter(wanted).map(({ text }) => text);
    return {
      ...task,
      events,
      marker,
      output: model.toolOutputs(marker).at(-1),
      verdict: task.result?.proof?.verdict,
      notices: texts(({ type }) => type === "notice").join("\n"),
      setupLog: texts(({ type, source }) => type === "log" && source === "setup").join(""),
    };
  }

  async function run(repo, command = "true", extra = {}) {
    const marker = `task <${++tasks}>`;
    model.script(marker, [shell(command), "Done.", "No more.", "No more."]);
    return outcome((await drydock.submit(repo, marker, extra)).id, marker);
  }

  const call = (name, repo, input = {}) => drydock.client.call(name, { query: { repo: repo.path }, ...input });
  return { drydock, model, run, outcome, call };
}
