// Each feature through the API, on an input of the usual size and on one ten times as large.
import { createRepo } from "../../support/git.ts";
import type { Drydock } from "../../support/launch.ts";
import { type Model, shell } from "../../support/model.ts";
import { NOTHING_TO_RUN } from "../downloads.ts";
import { timed } from "../machine.ts";
import type { Stage } from "../stage.ts";
import { SCALE, timeRequest, withInstall } from "./install.ts";

/** The first round only warms the server up. */
const ROUNDS = [1, 1, 10];

interface Round {
  drydock: Drydock;
  model: Model;
  /** 1, or 10. */
  size: number;
  time<Value>(feature: string, work: () => Promise<Value>): Promise<Value>;
}

const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

export function features(stage: Stage): Promise<void> {
  return withInstall(
    stage,
    { DRYDOCK_MODEL_CONTEXT_TOKENS: "1000000", DRYDOCK_MAX_TOKENS: "1000000000" },
    async (drydock, model) => {
      for (const [round, size] of ROUNDS.entries()) {
        const time: Round["time"] = async (feature, work) => {
          const working = work();
          const ms = await timed(() => working);
          if (round) stage.results.add(`${feature}, × ${size} (ms)`, SCALE, ms);
          return working;
        };
        for (const part of [longTask, wideResult, manyTasks, manyRepositories])
          await part({ drydock, model, size, time });
      }
    },
  );
}

async function longTask({ drydock, model, size, time }: Round): Promise<void> {
  model.script(
    "Long",
    upTo(50 * size).map((step) => shell(`seq ${step} ${step + 100} | tee steps`)),
  );
  const prompt = `Long ${"and so on, ".repeat(500 * size)}`;
  const repo = createRepo(NOTHING_TO_RUN);
  const { id } = await time("Submit 5,500 characters", () => drydock.submit(repo, prompt));
  await time("A task of 50 steps", () => drydock.until(id, "completed"));
  model.requests.length = 0;

  const events = await time("All its events", () => drydock.events(id));
  const seq = events.findLast(({ type }) => type === "model_call")?.seq;
  await time("Its last request", () => timeRequest(drydock, `/api/v1/tasks/${id}/requests/${seq}`));
  await time("Its export", () => timeRequest(drydock, `/api/v1/tasks/${id}/recording`));
  model.script("Go on", []);
  await time("A follow-up to it", () => drydock.say(id, "Go on").then(() => drydock.until(id, "completed")));
}

async function wideResult({ drydock, model, size, time }: Round): Promise<void> {
  model.script("Wide", [shell(`for n in $(seq ${200 * size}); do seq $n $((n + 99)) > file-$n; done`)]);
  const { id } = await drydock.submit(createRepo(NOTHING_TO_RUN), "Wide");
  await time("A task that writes 200 files", () => drydock.until(id, "completed"));
  for (const part of ["files", "diff", "bundle"])
    await time(`Its ${part}`, () => timeRequest(drydock, `/api/v1/tasks/${id}/${part}`));

  const paths = upTo(20 * size).map((n) => `file-${n + 1}`);
  await time("Leave out 20 of them", async () => {
    await drydock.client.call("leaveOutFiles", { params: { id }, body: { paths } });
    await drydock.until(id, "completed");
  });
}

async function manyTasks({ drydock, model, size, time }: Round): Promise<void> {
  const { client } = drydock;
  const repo = createRepo(NOTHING_TO_RUN);
  model.script("Small", [shell("touch $(cat /proc/sys/kernel/random/uuid)")]);
  const tasks = await time("2 tasks at once", () =>
    Promise.all(upTo(2 * size).map(async () => (await drydock.run(repo, "Small")).id)),
  );
  await time("Combine them", async () =>
    drydock.until((await client.call("combineTasks", { body: { tasks } })).id, "completed"),
  );
  await time("Archive them", () => client.call("changeTasks", { body: { action: "archive", tasks } }));

  for (const n of upTo(50 * size)) await client.call("addNote", { body: { repo: repo.path, text: `Fact ${n}.` } });
  await time("A task that is given 50 notes", () => drydock.run(repo, "Only answer"));
}

async function manyRepositories({ drydock, size, time }: Round): Promise<void> {
  const { client } = drydock;
  const body = { prompt: "Only answer", repos: upTo(10 * size).map(() => createRepo(NOTHING_TO_RUN).path) };
  const batch = await time("A batch of 10 repositories", () => client.call("createBatch", { body }));
  const tasks = batch.items.map(({ task }) => String(task?.id));
  await time("Its progress", () => client.call("getBatch", { params: { batchId: batch.id } }));
  await time("Cancel it", async () => {
    await client.call("changeTasks", { body: { action: "cancel", tasks } });
    for (const id of tasks) await drydock.ended(id);
  });

  const schedule = { cron: "0 0 29 2 *" };
  const saved = [];
  for (const n of upTo(10 * size))
    saved.push(await client.call("createAutomation", { body: { ...body, name: `Number ${n}`, schedule } }));
  await time("List 10 automations of those", () => client.call("listAutomations", {}));
  for (const { id } of saved) await client.call("deleteAutomation", { params: { automationId: id } });
}
