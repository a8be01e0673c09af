import type { Config } from "../../../core/config.ts";
import type { Row } from "../../../core/database/client.ts";
import { coAuthorOf } from "../../../core/github/co-authors.ts";
import { addWrite } from "../../../core/github/outbox.ts";
import { requireBudget } from "../../../core/people/budgets.ts";
import type { TaskChange } from "../../../core/tasks/change.ts";
import { allowCi, approve, approvePublishing, cancel, changeAs, retry } from "../../../core/tasks/operations.ts";
import { openReport } from "../../../core/tasks/reports.ts";
import { updateBranch } from "../../../core/tasks/reshape.ts";
import { isAtRest } from "../../../protocol/task.ts";
import { requestKey } from "../hear/signals.ts";
import type { Ask } from "./ask.ts";
import { Refusal, type Scene } from "./scene.ts";
import { actorOf, giveWork, requireBelowCap, tasksOn, workingTask } from "./work.ts";

/** Does what a request says. Returns the task that it went to, if any. */
export async function carryOut(scene: Scene, ask: Ask): Promise<string | undefined> {
  const { core, repository } = scene;
  const { command, mention } = ask;
  const { thread } = mention;
  if (command === "help") {
    await addWrite(core.db, {
      type: "comment",
      repository: repository.name,
      thread,
      key: requestKey(mention),
      body: help(core.config),
    });
    return undefined;
  }
  if (command === "work" || command === "review" || command === "triage") return giveWork(scene, ask);

  const tasks = await tasksOn(scene, thread);
  const actor = await actorOf(scene, mention.by);
  const actOn = async (task: Row.Task | undefined, work: (change: TaskChange) => Promise<void>): Promise<string> => {
    if (!task) throw new Refusal(command === "stop" ? "Nothing is running here." : "I have done no work here yet.");
    await changeAs(core, actor, task.id, async (change) => {
      await work(change);
      // The task's owner pays for the run, but that is no way round one's own budget.
      if (command !== "stop" && change.task.status === "queued")
        await requireBudget(change.tx, { userId: actor.id, repositoryId: repository.id });
      await openReport(change.tx, change.task, thread, command === "update");
    });
    return task.id;
  };

  const own = workingTask(tasks);
  switch (command) {
    case "stop": {
      const [first, ...others] = tasks.filter(({ status }) => !isAtRest(status) || status === "waiting");
      for (const other of others) await actOn(other, cancel);
      return actOn(first, cancel);
    }
    case "retry":
      await requireBelowCap(scene, thread);
      return actOn(tasks[0], retry);
    case "publish":
      return actOn(own, approvePublishing);
    case "approve":
      return actOn(own, approve);
    case "run ci":
      return actOn(own, allowCi);
    case "update":
      if (!own) return giveWork(scene, ask);
      return actOn(own, (change) =>
        updateBranch(change, { text: ask.words, coAuthor: coAuthorOf(core.github.webUrl, mention.by) }),
      );
  }
}

function help({ mention, label }: Config): string {
  const rows = [
    ["…", "Do what follows. On a pull request, push it to the same branch."],
    ["review", "Review this pull request."],
    ["triage", "Try to reproduce this report."],
    ["stop", "Stop, and keep the work so far."],
    ["retry", "Try the last request again."],
    ["resolve conflicts", "Merge the base branch in, and resolve what conflicts."],
    ["publish", "Push a result that is waiting for your word."],
    ["approve", "Approve my plan, command or packages."],
    ["run ci", "Let CI run where it is held."],
  ].map(([command, meaning]) => `| \`@${mention} ${command}\` | ${meaning} |`);
  return [
    "| Write | And I will |",
    "| --- | --- |",
    ...rows,
    "",
    `The label \`${label}\` starts work too. Only people with write access can ask.`,
  ].join("\n");
}
