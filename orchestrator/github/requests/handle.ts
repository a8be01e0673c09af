import type { Core } from "../../../core/core.ts";
import { Failure, messageOf } from "../../../core/failure.ts";
import { isFinal, RateLimited } from "../../../core/github/errors.ts";
import { literal } from "../../../core/github/markdown.ts";
import { addWrite } from "../../../core/github/outbox.ts";
import { requireWriter } from "../../../core/people/access.ts";
import type { Actor } from "../../../core/people/actor.ts";
import { audit } from "../../../core/people/audit.ts";
import { storable } from "../../../core/text.ts";
import { type Mention, postOf, requestKey, type Signal } from "../hear/signals.ts";
import { readAsk, wordsOf } from "./ask.ts";
import { carryOut } from "./commands.ts";
import { isLong } from "./mention.ts";
import { inspectPull } from "./pull-watch.ts";
import { Refusal, Scene } from "./scene.ts";
import { actorOf } from "./work.ts";

export async function handleSignal(core: Core, signal: Signal): Promise<void> {
  if (signal.type === "pull") await inspectPull(await Scene.open(core, signal.repositoryId), signal.number);
  else await handleMention(core, signal);
}

/** Takes each request once, however often and by whichever way it is heard. */
async function handleMention(core: Core, mention: Mention): Promise<void> {
  const { db, config } = core;
  const { repositoryId, thread, by, trigger } = mention;
  const key = requestKey(mention);
  if (await db.gitHubRequest.findUnique({ where: { repositoryId_key: { repositoryId, key } } })) return;
  const scene = await Scene.open(core, repositoryId);
  if (isLong(postOf(trigger)?.body ?? "") && trigger.kind !== "new_pull" && !(await scene.canWrite(by))) return;
  const words = wordsOf(mention, config.mention);
  if (words === undefined) return;

  const repository = scene.repository.name;
  const record = {
    repositoryId,
    key,
    thread,
    login: by.login,
    url: postOf(trigger)?.html_url ?? mention.frozen?.html_url ?? "",
  };
  let actor: Actor | undefined;
  const deed = { action: "askOnGitHub", target: `${repository}#${thread}` };
  try {
    // An admin has asked for every new pull request to be reviewed, whoever opens it.
    if (trigger.kind !== "new_pull") {
      await scene.requireWriter(by);
      actor = await actorOf(scene, by);
      requireWriter(actor);
    }
    await scene.requireSameRepository();
    const ask = await readAsk(scene, mention, words);
    if (trigger.kind !== "new_pull") await addWrite(db, { type: "eyes", repository, subject: ask.subject });
    await db.gitHubRequest.create({ data: { ...record, taskId: await carryOut(scene, ask) } });
    if (actor) await audit(core, actor, deed);
  } catch (thrown) {
    // What GitHub refuses it will refuse again, so the person has to hear of it.
    const error = isFinal(thrown)
      ? new Refusal(`GitHub would not let Drydock read this request: ${messageOf(thrown)}`)
      : thrown;
    if (error instanceof RateLimited || !(error instanceof Refusal || error instanceof Failure)) throw error;
    const isTold = trigger.kind !== "new_pull" && (error instanceof Failure || error.reply);
    await db.$transaction(async (tx) => {
      await tx.gitHubRequest.create({ data: { ...record, refusal: storable(error.message) } });
      if (isTold) await addWrite(tx, { type: "comment", repository, thread, key, body: literal(error.message) });
    });
    if (actor) await audit(core, actor, { ...deed, refused: true });
  }
}
