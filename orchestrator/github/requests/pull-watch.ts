import { literal } from "../../../core/github/markdown.ts";
import { addWrite } from "../../../core/github/outbox.ts";
import { changeTask } from "../../../core/tasks/change.ts";
import { recordPullState } from "../../../core/tasks/pull-state.ts";
import { hasEnded } from "../../../protocol/task.ts";
import { NotYet } from "../tray.ts";
import { repairChecks } from "./ci-repair.ts";
import { type Pull, type Scene, stateOf } from "./scene.ts";

/** Brings tasks in line with their pull request as it is now. Looking twice does no more than looking once. */
export async function inspectPull(scene: Scene, number: number): Promise<void> {
  const { core, repository } = scene;
  const pull = await scene.pull(number);
  const tasks = await core.db.task.findMany({ where: { repositoryId: repository.id, pullNumber: number } });
  const state = stateOf(pull);
  for (const { id } of tasks.filter(({ pullState }) => pullState !== state))
    await changeTask(core, id, (change) => recordPullState(change, state));

  const opened = tasks.find((task) => task.thread !== number);
  if (!opened || pull.state !== "open") return;
  if (pull.mergeable === false && hasEnded(opened.status)) await tellOfConflict(scene, pull);
  await repairChecks(scene, opened, pull);
  // GitHub works it out in the background, once someone has asked.
  if (pull.mergeable === null) throw new NotYet();
}

async function tellOfConflict(
  { core, repository }: Scene,
  { number: thread, head, base, html_url }: Pull,
): Promise<void> {
  const key = `conflict-${head.sha}`;
  await core.db.$transaction(async (tx) => {
    const data = { repositoryId: repository.id, key, thread, login: "", url: html_url };
    if (!(await tx.gitHubRequest.createMany({ data, skipDuplicates: true })).count) return;
    const body = `This now conflicts with ${literal(base.ref)}. Write \`@${core.config.mention} resolve conflicts\`, and I will merge it in and resolve them.`;
    await addWrite(tx, { type: "comment", repository: repository.name, thread, key, body });
  });
}
