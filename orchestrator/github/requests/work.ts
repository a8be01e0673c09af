import type { Row } from "../../../core/database/client.ts";
import { coAuthorOf } from "../../../core/github/co-authors.ts";
import { type Actor, BUILT_IN_ADMIN } from "../../../core/people/actor.ts";
import { requireBudget } from "../../../core/people/budgets.ts";
import { approvalsOf, approvedUrls } from "../../../core/people/submodules.ts";
import { changeAs, deliver, pullIsClosed } from "../../../core/tasks/operations.ts";
import { UPDATE_REQUEST } from "../../../core/tasks/reshape.ts";
import type { NewMessage } from "../../../core/tasks/runs.ts";
import { type Creation, createTask } from "../../../core/tasks/submit.ts";
import { headline } from "../../../core/text.ts";
import { isAtRest } from "../../../protocol/task.ts";
import { type Person, requestKey } from "../hear/signals.ts";
import { type Ask, requireUnchanged } from "./ask.ts";
import { writePrompt } from "./prompt.ts";
import { type Pull, Refusal, type Scene } from "./scene.ts";
import { withoutInvisible } from "./visible-text.ts";

const MAX_RUNS_AN_HOUR = 20;
/** The account that GitHub puts in the place of a deleted one. */
const GHOST_ID = 10137;
const HOUR_MS = 3_600_000;
const SUBJECT_LENGTH = 72;
/** An issue that is opened with both a mention and the label arrives as two events. */
const SAME_ACT_MS = 2000;

/** The tasks that were asked for in a thread, or whose pull request it is. Newest first. */
export function tasksOn({ core, repository }: Scene, thread: number): Promise<Row.Task[]> {
  return core.db.task.findMany({ where: onThread(repository, thread), orderBy: { number: "desc" } });
}

/** The one that a thread's requests go to. A review or a triage does not take an open pull request's place. */
export function workingTask(tasks: Row.Task[]): Row.Task | undefined {
  const working = tasks.filter(({ origin }) => origin !== "review");
  return working.find(({ pullState }) => pullState === "open") ?? working[0];
}

/** Whether what a task worked on is gone: its pull request is closed, or the one that it started from has moved on. */
function isSuperseded(task: Row.Task, pull: Pull | undefined): boolean {
  if (pullIsClosed(task)) return true;
  if (!pull) return false;
  if (task.pullNumber === pull.number) return pull.state === "closed";
  return task.sourceCommit !== null && (task.sourceCommit !== pull.head.sha || Boolean(pull.merged_at));
}

function onThread(repository: Row.Repository, thread: number): Row.Prisma.TaskWhereInput {
  return { repositoryId: repository.id, OR: [{ thread }, { pullNumber: thread }] };
}

/** Write access on GitHub is enough to ask there, also for someone who may not sign in. */
export async function actorOf({ core, repository }: Scene, { login, id: account }: Person): Promise<Actor> {
  const githubId = String(account ?? GHOST_ID);
  const { id, role } = await core.db.user.upsert({
    where: { githubId },
    create: { githubId, login },
    update: { login },
  });
  return { id, login, githubId, role: role ?? "member", maintains: repository.id, via: "GitHub" };
}

/** Stops a script, or anything else that answers Drydock with a request, from going on for ever. */
export async function requireBelowCap({ core, repository }: Scene, thread: number): Promise<void> {
  const where = { repositoryId: repository.id, thread, createdAt: { gt: new Date(Date.now() - HOUR_MS) } };
  if ((await core.db.gitHubRequest.count({ where: { ...where, taskId: { not: null } } })) < MAX_RUNS_AN_HOUR) return;
  const refusal = `This thread has had ${MAX_RUNS_AN_HOUR} requests in an hour, which is the limit. Ask again later.`;
  throw new Refusal(refusal, !(await core.db.gitHubRequest.count({ where: { ...where, refusal } })));
}

/** The author of a pull request can steer its review, and reads it. Nobody has asked for this one in particular. */
async function requireNothingToLeak(scene: Scene, author: Person): Promise<void> {
  if (!approvedUrls(approvalsOf(scene.repository)).length || (await scene.canWrite(author))) return;
  throw new Refusal(`${author.login} has no write access, and a review could quote a private submodule.`, false);
}

/** Gives a request to the thread's task, or to a new one if that has none that can take it. */
export async function giveWork(scene: Scene, ask: Ask): Promise<string> {
  const { core, repository } = scene;
  const { mention, command, pull } = ask;
  const { thread, trigger } = mention;
  const key = `${repository.id} ${requestKey(mention)}`;
  const taken = await core.db.message.findUnique({ where: { requestKey: key } });
  if (taken) return taken.taskId;

  const previous = workingTask(await tasksOn(scene, thread));
  if (previous && trigger.kind === "new_pull") throw new Refusal("It is Drydock's own pull request.", false);
  if (trigger.kind === "new_pull") await requireNothingToLeak(scene, mention.by);
  const isOver = previous && isSuperseded(previous, pull);
  const current = command === "review" || command === "triage" || isOver ? undefined : previous;
  const lastReport =
    current && (await core.db.report.findFirst({ where: { taskId: current.id, thread }, orderBy: { id: "desc" } }));
  // A label or an issue's own text says nothing new to a task that is at work, or was asked for since.
  const isEcho =
    current &&
    (!isAtRest(current.status) || (lastReport?.createdAt.getTime() ?? 0) > Date.parse(mention.at) - SAME_ACT_MS);
  if (isEcho && (trigger.kind === "label" || trigger.kind === "issue")) return current.id;

  await requireBelowCap(scene, thread);
  await requireUnchanged(scene, ask);
  const { model } = await core.connections.requireModel();
  const isOwnPull = current && current.thread !== thread;
  const prompt = await writePrompt(scene, ask, lastReport?.createdAt ?? (isOwnPull ? current.createdAt : undefined));
  const title = withoutInvisible(ask.issue.title);
  const message: NewMessage = {
    text: command === "update" ? `${UPDATE_REQUEST.text}\n\n${prompt.text}` : prompt.text,
    requestKey: key,
    subject: headline(
      ask.lineComments.length ? "Address the review" : ((pull || current) && ask.words) || title,
      SUBJECT_LENGTH,
    ),
    coAuthor: coAuthorOf(core.github.webUrl, mention.by),
    lineThreads: [...new Set(ask.lineComments.map(({ id, in_reply_to_id }) => String(in_reply_to_id ?? id)))],
  };
  // Anyone can open a pull request. It is an admin who asked for each to be reviewed.
  const actor = trigger.kind === "new_pull" ? BUILT_IN_ADMIN : await actorOf(scene, mention.by);

  if (current) {
    // The task's owner pays for a follow-up, but that is no way round one's own budget.
    await requireBudget(core.db, { userId: actor.id, repositoryId: repository.id });
    await changeAs(core, actor, current.id, async (change) => {
      if (prompt.hasOutsider) await change.update({ readOutsider: true });
      await deliver(change, message, thread);
    });
    return current.id;
  }
  const place = placeOf(ask);
  const mode = command === "review" || command === "triage" ? command : "code";
  return createTask(core, actor.id, {
    task: {
      repositoryId: repository.id,
      thread,
      model,
      title: mode === "code" ? title : `${mode === "review" ? "Review" : "Triage"}: ${title}`,
      previousId: isOver ? previous.id : undefined,
      ...place,
      readOutsider: prompt.hasOutsider || Boolean(place.sourceCommit),
    },
    message,
    plan: { mode, mergeTarget: command === "update" },
  });
}

/** Where a new task starts from, and where its result goes. */
function placeOf({ pull, command }: Ask): Partial<Creation["task"]> {
  if (!pull) return { origin: "issue" };
  const { head, base, number, html_url } = pull;
  if (command === "review") return { origin: "review", base: base.ref, sourceCommit: head.sha };
  if (pull.merged_at) return { origin: "pull", base: base.ref };
  // A fork's branch may have the name of one here, and the default branch is never pushed to.
  const canPush =
    pull.state === "open" &&
    head.repo &&
    head.repo.full_name === base.repo?.full_name &&
    head.ref !== base.repo?.default_branch;
  if (!canPush) return { origin: "pull", base: base.ref, sourceCommit: head.sha };
  return {
    origin: "pull",
    base: base.ref,
    branch: head.ref,
    pullNumber: number,
    pullRequestUrl: html_url,
    pullState: "open",
  };
}
