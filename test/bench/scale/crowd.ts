// Many live sandboxes whose model takes its time, while people use the API.
import { freemem } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { LIVE_PATH } from "../../../protocol/api.ts";
import type { Drydock } from "../../support/launch.ts";
import { type ModelRequest, shell } from "../../support/model.ts";
import { waitFor } from "../../support/wait.ts";
import { drydockSide, follow } from "../drydock.ts";
import { containerMemory, now, timed } from "../machine.ts";
import { TASK_TIMEOUT_MS } from "../side.ts";
import type { Stage } from "../stage.ts";
import { SCALE, timeRequest, withInstall } from "./install.ts";

const THINK_MS = 5000;
const PROBE_EVERY_MS = 50;
const OPEN_TASK_PAGES = 10;
const MAX_STEPS = 299;

export function crowd(stage: Stage): Promise<void> {
  const { options, repo, results } = stage;
  const { live, liveSeconds } = options;
  const add = (title: string, ...values: number[]) => results.add(`${live} live: ${title}`, SCALE, ...values);

  return withInstall(stage, { DRYDOCK_CONCURRENCY: String(live) }, async (drydock, model) => {
    const answeredAt = new Map<string, number>();
    let phase: "starting" | "at work" | "being weighed" | "ending" = "starting";
    const think = async ({ messages }: ModelRequest) => {
      const task = JSON.stringify(messages[1]);
      if (phase === "at work") add("a step, less the model's time (ms)", now() - Number(answeredAt.get(task)));
      model.requests.length = 0;
      answeredAt.set(task, Number.NaN);
      await sleep(THINK_MS);
      answeredAt.set(task, now());
      // No two are alike, or the agent would be stopped for going in circles.
      return phase === "ending" ? "Done." : shell(`echo ${messages.length} >> steps.txt && git status --short`);
    };
    model.script("crowd", Array(MAX_STEPS).fill(think));
    await drydock.run(repo, "Build the snapshot");

    const freeBefore = freemem();
    const headers = { authorization: `Bearer ${drydock.token}` };
    const dashboard = new WebSocket(drydock.url.replace("http", "ws") + LIVE_PATH, { headers }).on("error", () => {});
    const ids: string[] = [];
    const ends: Promise<unknown>[] = [];
    const probing = probe(drydock, ids, () => {
      const title = `the API while they are ${phase} (ms)`;
      return (ms) => add(title, ms);
    });
    try {
      const startingMs = await timed(async () => {
        for (let n = 0; n < live; n++) {
          const { id } = await drydock.submit(repo, `crowd ${n}`);
          ids.push(id);
          if (n < OPEN_TASK_PAGES) ends.push(follow(drydock, id, "completed"));
          ends.at(-1)?.catch(() => {});
        }
        await waitFor(
          () => answeredAt.size === live,
          () => "every task to reach the model",
          TASK_TIMEOUT_MS,
        );
      });
      add("from the first submit until the last reaches the model (s)", startingMs / 1000);

      phase = "at work";
      await sleep(liveSeconds * 1000);
      phase = "being weighed";
      const side = drydockSide(drydock, repo);
      const running = await side.containers();
      if (running.length < live) throw new Error(`Only ${running.length} sandboxes were live.`);
      add("anonymous memory of Drydock and PostgreSQL (MB)", Number(await side.serverMemory?.()) / 1e6);
      for (const container of running.slice(0, 10))
        add("anonymous memory of a sandbox (MB)", (await containerMemory(container)) / 1e6);
      add("growth of all that the machine uses (MB)", (freeBefore - freemem()) / 1e6);

      phase = "ending";
      const endingMs = await timed(async () => {
        await Promise.all(ends);
        for (const id of ids) await drydock.until(id, "completed", TASK_TIMEOUT_MS);
      });
      add("until the last has completed (s)", endingMs / 1000);
    } finally {
      dashboard.terminate();
      await probing.stop();
    }
  });
}

/** Asks on a fixed beat, whether or not the last answer has come, so that a slow spell counts for all its length. */
function probe(drydock: Drydock, ids: string[], recorder: () => (ms: number) => void) {
  const requests: Promise<unknown>[] = [];
  const beat = setInterval(() => {
    const id = ids[requests.length % ids.length];
    if (!id) return;
    const paths = ["tasks?group=working", "task-counts", `tasks/${id}`, `tasks/${id}/history`, "workers"];
    requests.push(timeRequest(drydock, `/api/v1/${paths[requests.length % paths.length]}`).then(recorder()));
    requests.at(-1)?.catch(() => {});
  }, PROBE_EVERY_MS);
  return {
    async stop(): Promise<void> {
      clearInterval(beat);
      await Promise.all(requests);
    },
  };
}
