// Whether anything of a task stays in the server once it has ended.
import { readdirSync } from "node:fs";
import pLimit from "p-limit";
import { createRepo } from "../../support/git.ts";
import type { Drydock } from "../../support/launch.ts";
import { shell } from "../../support/model.ts";
import { waitFor } from "../../support/wait.ts";
import { NOTHING_TO_RUN } from "../downloads.ts";
import { follow } from "../drydock.ts";
import { processMemory, timed } from "../machine.ts";
import type { Stage } from "../stage.ts";
import { SCALE, thousands, withInstall } from "./install.ts";

const AT_ONCE = 8;
const READINGS = 5;

/** On a signal the server collects its garbage and says what is left, since the collector's timing would hide a leak. */
const WEIGH = `process.on("SIGUSR2", () => { gc(); const { heapUsed, external } = process.memoryUsage(); console.log("live bytes", heapUsed + external) })`;
const NODE_OPTIONS = `--expose-gc --import=data:text/javascript,${encodeURIComponent(WEIGH)}`;

export function steady(stage: Stage): Promise<void> {
  const { options, results } = stage;
  const batch = Math.ceil(options.steadyTasks / READINGS);
  const repo = createRepo(NOTHING_TO_RUN);

  return withInstall(stage, { NODE_OPTIONS }, async (drydock, model) => {
    model.script("steady", [shell("cat /proc/sys/kernel/random/uuid > note"), shell("seq 2000")]);
    const runOne = async () => follow(drydock, (await drydock.submit(repo, "steady")).id, "completed");
    const pid = Number(drydock.pid());
    for (let done = batch; done <= batch * READINGS; done += batch) {
      const ms = await timed(() => pLimit(AT_ONCE).map(Array(batch).fill(0), runOne));
      model.requests.length = 0;
      const after = `After ${thousands(done)} tasks`;
      console.error(`• steady: ${after.toLowerCase()}`);
      results.add("Tasks a second, with two steps each", SCALE, (1000 * batch) / ms);
      results.add(`${after}: anonymous memory (MB)`, SCALE, (await processMemory([pid])) / 1e6);
      results.add(`${after}: live heap and buffers (MB)`, SCALE, (await liveBytes(drydock)) / 1e6);
      results.add(`${after}: open files`, SCALE, readdirSync(`/proc/${pid}/fd`).length);
    }
  });
}

async function liveBytes(drydock: Drydock): Promise<number> {
  const { length } = drydock.output();
  process.kill(Number(drydock.pid()), "SIGUSR2");
  const said = () => /live bytes (\d+)\n/.exec(drydock.output().slice(length))?.[1];
  return Number(await waitFor(said, () => "the server to weigh its heap"));
}
