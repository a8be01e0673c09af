// The measures in which every side takes part.
import { becomesIdle, containerMemory, sum } from "./machine.ts";
import { takeTurns } from "./rounds.ts";
import { barrier, runTask, runTasks, type Side } from "./side.ts";
import type { Stage } from "./stage.ts";

export function task(stage: Stage): Promise<void> {
  const { model, results, sides } = stage;
  return takeTurns(stage, "task", { rounds: 10, seconds: 14 }, sides, async (side, name) => {
    const waiting = (await side.containers()).length;
    const { script, toFirstRequest, whole } = await runTask(model, side);
    // The last step is left out, for the peers commit in it.
    const steps = script.steps.slice(0, -1).map(({ asked, reported }) => reported - asked);
    if (name === "drydock") results.add("waiting", name, waiting);
    results.add("first", name, toFirstRequest);
    results.add("step", name, sum(steps) / steps.length);
    results.add("whole", name, whole);
  });
}

export function burst(stage: Stage): Promise<void> {
  const { model, options, results, sides } = stage;
  return takeTurns(stage, "burst", { rounds: 3, seconds: 25 }, sides, async (side, name) => {
    const outcomes = await runTasks(model, side, options.atOnce);
    results.add("burst", name, Math.max(...outcomes.map(({ whole }) => whole)));
  });
}

/** With all tasks held at the model after one step. A pool's spare sandboxes count too. */
export function memory(stage: Stage): Promise<void> {
  const { model, options, results, sides } = stage;
  // From before the first round: a heap that has grown once need not grow again.
  const atRest = new Map<Side, number>();
  const serverMemory = async (side: Side) => (await side.serverMemory?.()) ?? 0;

  return takeTurns(stage, "memory", { rounds: 1, seconds: 0 }, sides, async (side, name) => {
    const before = atRest.get(side) ?? (await serverMemory(side));
    atRest.set(side, before);
    const { hold, full, open } = barrier(options.atOnce);
    const weigh = async () => {
      await full;
      await becomesIdle();
      const containers = await Promise.all((await side.containers()).map(containerMemory));
      if (containers.length < options.atOnce) throw new Error(`Only ${containers.length} containers were running.`);
      return { containers: sum(containers), servers: Math.max(0, (await serverMemory(side)) - before) };
    };
    const tasks = runTasks(model, side, options.atOnce, { steps: 1, hold });
    const weight = weigh();
    await Promise.race([weight, tasks]).finally(open);
    await tasks;

    const { containers, servers } = await weight;
    results.add("memory", name, (containers + servers) / options.atOnce / 1e6);
    if (side.serverMemory) results.add("servers", name, servers / options.atOnce / 1e6);
  });
}
