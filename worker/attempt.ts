import { isSilentHeartbeat } from "../core/automations/heartbeat.ts";
import type { Row } from "../core/database/client.ts";
import { Failure, Wait } from "../core/failure.ts";
import { keepsChanges, needsAgent } from "../core/tasks/modes.ts";
import { packagesWanted } from "../core/tasks/remarks.ts";
import { changesOf, NO_CHANGES } from "./collect/collect.ts";
import { treeWithout } from "./collect/edit-tree.ts";
import { leftoversOf } from "./collect/leftovers.ts";
import { StartingPoint, unresolvedIn } from "./collect/starting-point.ts";
import { storeResult } from "./collect/store.ts";
import { mergeTrees } from "./git/merge.ts";
import type { HeldJob } from "./jobs/held-job.ts";
import { Gateway } from "./models/gateway.ts";
import { waitForDisk } from "./prepare/disk.ts";
import { type Prepared, prepare } from "./prepare/prepare.ts";
import { Conversation } from "./run/conversation.ts";
import { AgentSession } from "./run/session.ts";
import { Verifier } from "./verify/verifier.ts";
import type { Worker } from "./worker.ts";

const MAX_REPAIR_ROUNDS = 2;

/** One try at a run: prepare, then run, collect and verify, again while there is something to mend. */
export async function runAttempt(worker: Worker, job: HeldJob): Promise<void> {
  const { core } = worker;
  const { mode, task } = job.run;
  const gateway = needsAgent(mode) ? await Gateway.open(core, job) : undefined;

  await waitForDisk(worker, job);
  const reservation = gateway && worker.pool.reserve(task.repositoryId);
  let prepared: Prepared | undefined;
  try {
    job.enter("preparing", gateway?.model);
    const conversation = await Conversation.load(core.db, job);
    prepared = await prepare(worker, job, reservation);
    await (gateway ? workWithAgent(prepared, conversation, gateway) : workWithoutAgent(prepared, conversation));
  } finally {
    reservation?.cancel();
    prepared?.snapshot.release();
  }
}

async function workWithAgent(prepared: Prepared, conversation: Conversation, gateway: Gateway): Promise<void> {
  const { job } = prepared;
  const { mode } = job.run;
  const start = await StartingPoint.of(prepared);
  const session = new AgentSession({ prepared, start, conversation, gateway });
  const verifier = keepsChanges(mode) ? new Verifier(prepared) : undefined;
  // Work that was never published may be a merge that an earlier run left unfinished.
  const mayHoldConflicts = start.isMerge || start.conflicts.length > 0 || job.run.parent?.pushed === false;
  try {
    if (!conversation.hasOwn("prompt", "reply")) await tellHowThingsStand(prepared, start, conversation);
    let result = session.finished ?? (await session.work());
    // A commit that has its proof, or is on the remote, is one that the agent left as it was.
    while (verifier && result.commit && !result.proofJson && !result.pushed) {
      const unresolved = mayHoldConflicts ? await unresolvedIn(prepared.repository.mirror, result) : [];
      const mayRepair = session.repairRounds < MAX_REPAIR_ROUNDS && mode !== "triage";
      if (unresolved.length && !mayRepair) throw conflictsLeft(unresolved);
      if (!unresolved.length) result = session.result = await verifier.verify(result, result.commit);
      const request = unresolved.length
        ? conflictsRequest(unresolved)
        : mayRepair && (await verifier.repairRequest(result));
      if (!request) break;

      session.repairRounds++;
      const problem = unresolved.length
        ? "Conflicts are left, so the agent is told"
        : "The tests failed, so the agent gets their output";
      job.journal.notice("info", `${problem} (round ${session.repairRounds} of ${MAX_REPAIR_ROUNDS}).`);
      conversation.main.tell(request);
      result = await session.work();
    }
    if (mode === "plan" && !isSilentHeartbeat(job.run.task, result))
      throw new Wait("plan", "The plan is ready. Approve it, or say what to change.");
  } catch (error) {
    await session.close();
    throw error;
  }
  // The work is stored, so publishing need not wait for Docker.
  void session.close();
}

/** What Drydock did to the working files before the agent starts. It comes after the request that it serves. */
async function tellHowThingsStand(
  { job, packages }: Prepared,
  start: StartingPoint,
  conversation: Conversation,
): Promise<void> {
  const { parent, installs } = job.run;
  const wasDeclined = !installs && parent && packagesWanted(parent);
  const news = [
    ...packages.news,
    wasDeclined && "The packages that you asked for were not installed.",
    start.conflicts.length
      ? conflictsRequest(start.conflicts)
      : start.isMerge && "Drydock has made the merge, and it had no conflicts.",
  ].filter(Boolean);
  if (!news.length || conversation.main.context.openCalls.length) return;
  await conversation.readMessages();
  conversation.main.tell(news.join("\n\n"));
}

function conflictsLeft(paths: string[]): Failure {
  return new Failure(
    "unresolved_conflicts",
    `The agent left conflicts in ${paths.join(", ")}. Retry, or resolve them yourself.`,
  );
}

function conflictsRequest(paths: string[]): string {
  return `Drydock has made the merge in the working files. These have conflicts, marked as git marks them. Resolve each, keeping the intent of both sides:\n${paths.join("\n")}`;
}

/** Restates the parent's result, or with no parent checks the environment: both only run the tests. */
async function workWithoutAgent(prepared: Prepared, conversation: Conversation): Promise<void> {
  const { job, commits } = prepared;
  const { parent } = job.run;
  // The request joins the conversation, so that a later agent knows what became of its work.
  await conversation.readMessages();
  const changes = parent
    ? await changesOf(prepared.repository.mirror, commits.baseCommit, await restate(prepared, parent))
    : NO_CHANGES;
  const { title = null, summary = "", warnings = [] } = parent ?? {};
  const leftovers = await leftoversOf(prepared.worker.core.db, parent);
  const work = { ...changes, ...leftovers, warnings, title, summary, remarks: { comments: [], replies: [] } };
  const result = await storeResult(prepared, work, {
    conversation,
    repairRounds: 0,
    previous: job.attempt?.result ?? null,
    interim: false,
  });
  const unresolved = await unresolvedIn(prepared.repository.mirror, result);
  if (unresolved.length) throw conflictsLeft(unresolved);
  const commit = parent ? result.commit : commits.baseCommit;
  if (commit && !result.proofJson) await new Verifier(prepared).verify(result, commit);
}

async function restate(prepared: Prepared, { baseCommit, commit, title, pushed }: Row.Result): Promise<string> {
  const { job, commits } = prepared;
  const { mirror } = prepared.repository;
  let { tree } = await treeWithout(mirror, baseCommit, commit ?? baseCommit, (path) => job.run.leaveOut.includes(path));
  // What has come onto the branch since the commit that this replaces stays there.
  const replaced = job.run.replaces ?? (pushed ? commit : null);
  if (replaced && replaced !== commits.startCommit && job.run.task.branch) {
    const merge = await mergeTrees(mirror, replaced, commits.startCommit, tree);
    if (!merge.isClean)
      throw new Failure(
        "branch_moved",
        `Someone has since changed ${merge.conflicts.join(", ")} on the branch. Ask the agent instead.`,
      );
    tree = merge.tree;
  }
  const start = await StartingPoint.of(prepared);
  return (await start.settled(null)).get(tree) ?? start.commitTree(tree, title);
}
