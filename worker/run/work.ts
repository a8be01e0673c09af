import type { Row } from "../../core/database/client.ts";
import { keepsChanges } from "../../core/tasks/modes.ts";
import { type Changes, changesOf, collect, NO_CHANGES } from "../collect/collect.ts";
import { type Leftovers, NO_LEFTOVERS, withEarlier } from "../collect/leftovers.ts";
import { protectPaths } from "../collect/protect.ts";
import type { StartingPoint } from "../collect/starting-point.ts";
import type { Work } from "../collect/store.ts";
import { packagesAskedFor } from "../packages/tool.ts";
import type { Prepared } from "../prepare/prepare.ts";
import type { Channel } from "../sandbox/channel.ts";
import { readAnswer } from "./assignment.ts";
import type { Conversation } from "./conversation.ts";
import { NeedsPermission } from "./tool.ts";
import { remarksIn } from "./tools/remarks.ts";

export interface Sources {
  prepared: Prepared;
  start: StartingPoint;
  conversation: Conversation;
  channel: Channel;
  /** The attempt's last stored work. */
  previous: Row.Result | null;
  /** Those of the work at which the sandbox was opened. */
  earlier: Leftovers;
}

export interface Occasion {
  /** Why the agent stopped, if it was not done. */
  stoppedBy?: unknown;
  /** The agent is still at work. */
  interim?: boolean;
}

/** What the agent has done so far: the files from its sandbox, and the words from its transcript. */
export async function gatherWork(sources: Sources, occasion: Occasion): Promise<Work> {
  const { prepared, conversation, previous } = sources;
  const { stoppedBy } = occasion;
  const answer = readAnswer(conversation.main.answer ?? previous?.summary ?? "");
  const title = answer.title ?? previous?.title ?? null;
  const remarks = {
    ...remarksIn(conversation),
    packages: packagesAskedFor(conversation, prepared.environment),
    awaitedCall: stoppedBy instanceof NeedsPermission ? stoppedBy.callId : undefined,
  };
  return { ...(await gatherFiles(sources, title, occasion)), title, summary: answer.summary, remarks };
}

async function gatherFiles(
  { prepared, start, channel, previous, earlier }: Sources,
  title: string | null,
  { stoppedBy, interim }: Occasion,
): Promise<Changes & Leftovers> {
  const { job, repository, commits, environment } = prepared;
  const { mirror } = repository;
  if (job.run.mode === "review") return { ...NO_CHANGES, ...NO_LEFTOVERS };
  if (!interim) {
    job.timeline.enter("collecting");
    job.journal.step("Collecting the changes");
  }

  // A checkpoint's commit was named before the agent gave its title, so it is never the result's.
  const known = start.settled(previous?.interim ? null : previous);
  const collected = keepsChanges(job.run.mode)
    ? await collect(channel, mirror, { known, interrupted: stoppedBy !== undefined })
    : { ...NO_LEFTOVERS, tree: await known.then(() => mirror.git(["rev-parse", `${start.commit}^{tree}`])) };
  const { tree, ...leftovers } = await protectPaths(mirror, start.commit, environment.rules.paths, collected);
  const commit = (await known).get(tree) ?? (await start.commitTree(tree, title));
  return { ...withEarlier(earlier, leftovers), ...(await changesOf(mirror, commits.baseCommit, commit)) };
}
