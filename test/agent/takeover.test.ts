// One death of the worker catches many tasks, each at another point.
import { expect, test } from "vitest";
import { gate } from "../support/gate.ts";
import { createRepo, type Repo } from "../support/git.ts";
import { type Reply, shell, type Turn, tool } from "../support/model.ts";
import { startSuite } from "../support/suite.ts";

const { model, drydock } = await startSuite({ DRYDOCK_CHECKPOINT_SECONDS: "3600", DRYDOCK_CONCURRENCY: "8" });
const repo = createRepo({ "README.md": "" });

const append = (word: string) => shell(`echo ${word} >> work`);
const eventsOf = async (id: string, type: string) => (await drydock.events(id)).filter((event) => event.type === type);
const noticesOf = async (id: string) => (await eventsOf(id, "notice")).map(({ text }) => text).join("\n");
const untilWaiting = async (where: Repo, prompt: string) =>
  drydock.until((await drydock.submit(where, prompt)).id, "waiting");
const requestsFor = (marker: string) => model.requests.filter((request) => request.marker === marker);

/** Plays `turns`, and holds the call after them until the worker has gone. */
function holdAfter(marker: string, turns: Turn[], then: Reply = "Done.") {
  const held = gate(then);
  model.script(marker, [...turns, held.turn]);
  return held;
}

/** A task that is caught at one point. It resolves once it is there, to its gate and to what must hold in the end. */
type Caught = Promise<{ held: ReturnType<typeof gate>; check(): Promise<void> }>;

async function inSubagent(name: string, said: RegExp, { checkpointed = false, agent = undefined } = {}): Caught {
  const [marker, inner] = [`chief ${name}`, `scout ${name}`];
  const own = (word: string) => (agent ? tool("exec_command", { cmd: `echo ${word} >> work` }) : append(word));
  model.script(marker, [own("a"), own("b"), tool("delegate", { prompt: inner }), own("d"), "Title: Outlive\nDone."]);
  const held = holdAfter(inner, [append("c")], "Reported.");
  const { id } = await drydock.submit(repo, marker, { agent });
  await held.reached();
  await expect.poll(async () => (await eventsOf(id, "tool_result")).length).toBe(3);
  if (checkpointed) await drydock.until(id, ({ result }) => result?.diff.additions === 3);
  return {
    held,
    async check() {
      const { result } = await drydock.until(id, "completed");
      expect(repo.files(result.branch).work).toBe("a\nb\nc\nd\n");
      expect(repo.git("log", "--format=%s", `main..${result.branch}`)).toBe("Outlive");
      // Only the call that was under way is made again.
      expect([requestsFor(marker).length, requestsFor(inner).length]).toEqual([5, 3]);
      expect(await noticesOf(id)).toMatch(said);
    },
  };
}

async function afterPermission(): Caught {
  const ruled = createRepo({ ".drydock.yml": "commands: {ask: mktemp}" });
  const held = holdAfter("permitted", [shell("mktemp once.XXXXXXXX")]);
  const { id } = await untilWaiting(ruled, "permitted");
  await drydock.client.call("approveTask", { params: { id } });
  await held.reached();
  await drydock.until(id, ({ result }) => result?.diff.files === 1);
  return {
    held,
    async check() {
      const { result } = await drydock.until(id, "completed");
      expect(Object.keys(ruled.files(result.branch))).toEqual([
        ".drydock.yml",
        model.toolOutputs("permitted")[0].trim(),
      ]);
    },
  };
}

async function inRepairOfTwoAttempts(): Caught {
  const tested = createRepo({ work: "", ".drydock.yml": "test: '! grep -q a work || grep -q b work'" });
  const held = holdAfter("repaired", [append("a"), "Done.", append("b")]);
  const { id } = await drydock.submit(tested, "repaired", { attempts: 2 });
  await held.reached(2);
  await expect.poll(async () => (await eventsOf(id, "tool_result")).length).toBe(4);
  return {
    held,
    async check() {
      const { result, usage } = await drydock.until(id, "completed");
      expect([tested.files(result.branch).work, result.proof.verdict, usage.steps]).toEqual(["a\nb\n", "passed", 8]);
    },
  };
}

async function afterUndoingAll(): Caught {
  model.script("regretted", [shell("touch regret"), tool("ask_user", { question: "Keep it?" })]);
  const held = holdAfter("Undo it", [shell("rm regret")], append("a"));
  const { id } = await untilWaiting(repo, "regretted");
  await drydock.say(id, "Undo it");
  await held.reached();
  await drydock.until(id, ({ result }) => result?.commit === null);
  return {
    held,
    async check() {
      expect(repo.files((await drydock.until(id, "completed")).result.branch)).toEqual({
        "README.md": "",
        work: "a\n",
      });
    },
  };
}

async function withProtectedChange(): Caught {
  const ruled = createRepo({ ".drydock.yml": "paths: {deny: locked-*}" });
  model.script("fenced in", [shell("echo old | tee locked-a locked-b"), tool("ask_user", { question: "More?" })]);
  const held = holdAfter("Yes, more", [shell("echo new | tee locked-b locked-c work")]);
  const { id } = await untilWaiting(ruled, "fenced in");
  await drydock.say(id, "Yes, more");
  await held.reached();
  await drydock.until(id, ({ result }) => result?.diff.files === 1);
  return {
    held,
    async check() {
      const { result } = await drydock.until(id, "completed");
      expect(result.leftOut.toSorted()).toEqual(["locked-a", "locked-b", "locked-c"]);
      const patch = await (await drydock.client.download(id, "left-out")).text();
      expect(patch.match(/^\+.*/gm).join(" ")).toBe("+++ b/locked-b +new +++ b/locked-c +new +++ b/locked-a +old");
    },
  };
}

async function outlive(end: () => Promise<unknown>, tasks: Caught[], settings = {}): Promise<void> {
  const caught = await Promise.all(tasks);
  await end();
  for (const { held } of caught) held.open();
  await drydock.restart(settings);
  for (const { check } of caught) await check();
}

test("after kill -9 an attempt runs its calls again, but not one that was allowed once, and pays for none twice", () =>
  outlive(drydock.kill, [
    inSubagent("killed", /running 3 calls again/),
    afterPermission(),
    inRepairOfTwoAttempts(),
    // Installing it takes a while.
    ...(process.env.TEST_OUTSIDE_AGENTS ? [inSubagent("outside", /running 3 calls again/, { agent: "codex" })] : []),
  ]));

test("after Ctrl-C a subagent goes on too", () =>
  outlive(drydock.stop, [inSubagent("stopped", /restored to the agent's last step\.$/m)], {
    DRYDOCK_CHECKPOINT_SECONDS: "0.001",
  }));

test("after kill -9 an attempt goes on from its checkpoint, with what was left out of it", () =>
  outlive(drydock.kill, [
    inSubagent("checkpointed", /restored to the agent's last step\.$/m, { checkpointed: true }),
    afterUndoingAll(),
    withProtectedChange(),
  ]));
