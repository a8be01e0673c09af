// Issues that are picked in the dashboard. They reach the model by the same steps as a label on them would.

import { z } from "zod";
import type { Core } from "../../../core/core.ts";
import type { Row } from "../../../core/database/client.ts";
import { Failure } from "../../../core/failure.ts";
import { coAuthorOf } from "../../../core/github/co-authors.ts";
import { explainGitHubError, statusOf } from "../../../core/github/errors.ts";
import type { Actor } from "../../../core/people/actor.ts";
import { findRepository } from "../../../core/tasks/repositories.ts";
import { submitTask } from "../../../core/tasks/submit.ts";
import type { OpenIssue, PickedIssue } from "../../../protocol/api/repositories.ts";
import { Issue, type Mention } from "../hear/signals.ts";
import { readAsk, requireUnchanged } from "./ask.ts";
import { writePrompt } from "./prompt.ts";
import { Refusal, Scene } from "./scene.ts";
import { withoutInvisible } from "./visible-text.ts";
import { tasksOn, workingTask } from "./work.ts";

const PAGE = 100;
const MAX_PAGES = 3;

/** An issue is taken while its task is at work, or waits for a person. */
function isOnIt({ group, archived }: Pick<Row.Task, "group" | "archived">): boolean {
  return group !== "done" && !archived;
}

async function sceneOf(core: Core, repository: Row.Repository): Promise<Scene> {
  if (repository.kind === "github") return Scene.open(core, repository.id);
  throw new Failure("bad_repository", `${repository.name} is not on GitHub, so it has no issues.`);
}

export async function listOpenIssues(
  core: Core,
  repository: Row.Repository,
): Promise<{ items: OpenIssue[]; more: boolean }> {
  const { client, name } = await sceneOf(core, repository);
  const listed: Issue[] = [];
  let more = true;
  for (let page = 1; more && page <= MAX_PAGES; page++) {
    const { data } = await client.issues.listForRepo({ ...name, state: "open", per_page: PAGE, page });
    listed.push(...z.array(Issue).parse(data));
    more = data.length === PAGE;
  }

  const issues = listed.filter(({ pull_request }) => !pull_request);
  const tasks = await core.db.task.findMany({
    where: { repositoryId: repository.id, thread: { in: issues.map(({ number }) => number) } },
    select: { id: true, thread: true, group: true, archived: true },
  });
  const items = issues.map(({ number, title, labels, html_url, updated_at = "" }) => ({
    number,
    title: withoutInvisible(title),
    labels: labels.map((label) => label.name),
    url: html_url,
    updatedAt: updated_at,
    taskId: tasks.find((task) => task.thread === number && isOnIt(task))?.id ?? null,
  }));
  return { items, more };
}

export async function startIssue(core: Core, actor: Actor, picked: PickedIssue): Promise<string> {
  const { issue: thread, updatedAt, ...options } = picked;
  const scene = await sceneOf(core, await findRepository(core, actor, picked.repo, "write"));
  const repositoryId = scene.repository.id;
  const tasks = await tasksOn(scene, thread);
  const taken = tasks.find(isOnIt);
  if (taken) return taken.id;

  const by = { login: actor.login, id: Number(actor.githubId) || undefined, type: "User" };
  // The request counts as made when the issue was listed, by GitHub's own clock. That is what the person saw.
  const mention: Mention = { type: "mention", repositoryId, thread, trigger: { kind: "label" }, by, at: updatedAt };
  const { title, text, hasOutsider } = await readIssue(scene, mention);
  return submitTask(core, actor, {
    ...options,
    prompt: text,
    // A call that is repeated while the first is under way makes no second task.
    idempotencyKey: `issue ${repositoryId} ${thread} ${tasks.length}`,
    task: { title, thread, origin: "issue", readOutsider: hasOutsider, previousId: workingTask(tasks)?.id },
    message: { subject: title, coAuthor: by.id ? coAuthorOf(core.github.webUrl, by) : undefined },
  });
}

async function readIssue(
  scene: Scene,
  mention: Mention,
): Promise<{ title: string; text: string; hasOutsider: boolean }> {
  const name = `#${mention.thread}`;
  try {
    const ask = await readAsk(scene, mention, "");
    if (ask.pull || ask.issue.state !== "open") throw new Failure("conflict", `${name} is not an open issue.`);
    await requireUnchanged(scene, ask);
    return { title: withoutInvisible(ask.issue.title), ...(await writePrompt(scene, ask, undefined)) };
  } catch (error) {
    if (error instanceof Refusal) {
      throw new Failure("conflict", `${name} was edited after it was listed. Read it again before you start it.`);
    }
    if (statusOf(error) === 404) throw new Failure("not_found", `${scene.repository.name} has no issue ${name}.`);
    throw explainGitHubError(error, `read issue ${name}`);
  }
}
