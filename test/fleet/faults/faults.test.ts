// In full: DRYDOCK_FAULT_TASKS=500 DRYDOCK_FAULT_SEED=2 npm test -- test/fleet/faults
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hasEnded } from "../../../protocol/task.ts";
import { waitFor } from "../../support/wait.ts";
import { canStartEngine } from "../own-engine.ts";
import { FAULTS } from "./faults.ts";
import { buildRig, type Rig } from "./rig.ts";
import { contentOf, createWorkload, FILES } from "./workload.ts";

const { DRYDOCK_FAULT_TASKS, DRYDOCK_FAULT_SEED } = process.env;
const TASKS = Number(DRYDOCK_FAULT_TASKS ?? 27);
const SEED = Number(DRYDOCK_FAULT_SEED ?? 1);
const KINDS = Object.keys(FAULTS);
/** Each round has every kind of fault once, in an order of its own. */
const ROUNDS = Math.ceil(TASKS / 50);
const PATIENCE_MS = 300_000;

const draw = <Value>(from: fc.Arbitrary<Value>, count: number) =>
  fc.sample(from, { seed: SEED, numRuns: count, unbiased: true });

test.runIf(canStartEngine)(
  `${TASKS} tasks each end in one right pull request, whatever breaks (seed ${SEED})`,
  { timeout: 600_000 + TASKS * 10_000 },
  async () => {
    const rig = await buildRig(DRYDOCK_FAULT_TASKS ? "faults-long" : "faults");
    const work = await createWorkload(rig, draw(fc.nat(99), TASKS));
    await runUnderFaults(rig, work).catch(async (cause) => {
      const open = (await work.tasks()).filter(({ status }) => !hasEnded(status));
      const places = open.map(({ id, status, step }) => `${id} is ${status}: ${step}`);
      throw new Error(`The run is stuck.\n${places.join("\n")}`, { cause });
    });

    const [orchestrator] = rig.orchestrators;
    const allEnded = async () => {
      const tasks = await work.tasks();
      return tasks.length >= TASKS && tasks.every(({ status }) => hasEnded(status)) && tasks;
    };
    const tasks = await waitFor(allEnded, () => `every task to end.\n${rig.fleet.output()}`, PATIENCE_MS);
    expect(tasks.filter(({ status }) => status !== "completed")).toEqual([]);
    expect(tasks).toHaveLength(TASKS);

    let takeovers = 0;
    for (const { id } of tasks) {
      const { prompt, result } = await orchestrator.task(id);
      const { repo, file } = work.planOf(prompt);
      const events = await orchestrator.events(id);
      const story = events.map((event) => JSON.stringify(event)).join("\n");
      const pulls = repo.pulls.filter(({ head }) => head.ref === result.branch);
      expect(pulls.map(({ html_url }) => html_url)).toEqual([result.pullRequestUrl]);
      expect(repo.git("rev-parse", result.branch, `${result.branch}^`).split("\n")).toEqual([
        result.commit,
        repo.head(),
      ]);
      expect(repo.files(result.branch), story).toEqual({ ...FILES, [file]: contentOf(file) });
      expect(result.proof, story).toMatchObject({ verdict: "passed" });

      expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
      const statuses = events.flatMap((event) => (event.type === "status" ? event.status : []));
      expect(statuses.filter(hasEnded)).toEqual(["completed"]);
      expect(statuses.at(-1)).toBe("completed");
      takeovers += statuses.filter((status) => status === "queued").length - 1;
    }
    expect(work.repos.flatMap(({ pulls }) => pulls)).toHaveLength(TASKS);
    expect(work.repos.flatMap((repo) => [...repo.branches().keys()])).toHaveLength(TASKS + work.repos.length);
    await expect.poll(work.commentsOnEachIssue).toEqual(work.issues.map(() => [expect.stringContaining("/pull/")]));
    await expect.poll(() => rig.engine.docker.listContainers({ all: true })).toEqual([]);
    await expect.poll(async () => (await orchestrator.fetch("/healthz")).status).toBe(200);

    expect(Math.min(takeovers, work.struck.model, work.struck.github)).toBeGreaterThan(0);
    console.log(`${ROUNDS * KINDS.length} faults, ${takeovers} attempts taken over, and failed answers:`, work.struck);
  },
);

/** Before each fault comes a wave of tasks. The fault strikes once the first of them is at work. */
async function runUnderFaults(rig: Rig, work: Awaited<ReturnType<typeof createWorkload>>): Promise<void> {
  const order = draw(fc.shuffledSubarray(KINDS, { minLength: KINDS.length }), ROUNDS).flat();
  const chances = draw(fc.record({ pick: fc.nat(5), awayMs: fc.nat(4000), delayMs: fc.nat(1500) }), order.length);
  const recovering = new Map<object, Promise<unknown>>();
  try {
    for (const [index, kind] of order.entries()) {
      const { victim, strike } = FAULTS[kind](rig, chances[index]);
      await recovering.get(victim);
      const hasBegun = await work.submitUpTo(Math.ceil((TASKS * (index + 1)) / order.length));
      await waitFor(hasBegun, () => `the tasks before "${kind}" to begin.\n${rig.fleet.output()}`, PATIENCE_MS);
      await sleep(chances[index].delayMs);
      console.log(`${new Date().toISOString()} ${kind}`);
      recovering.set(victim, strike());
    }
  } finally {
    await Promise.all(recovering.values());
  }
}
