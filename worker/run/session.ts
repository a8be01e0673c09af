import type { Row } from "../../core/database/client.ts";
import { MINUTE_MS, withDeadline } from "../../core/deadline.ts";
import { messageOf, Wait } from "../../core/failure.ts";
import { keepsChanges } from "../../core/tasks/modes.ts";
import { count } from "../../core/text.ts";
import { type Changes, changesOf, collect, type Leftovers, NO_CHANGES, NO_LEFTOVERS } from "../collect/collect.ts";
import { protectPaths } from "../collect/protect.ts";
import type { StartingPoint } from "../collect/starting-point.ts";
import { storeResult } from "../collect/store.ts";
import { type Gateway, overBudget } from "../models/gateway.ts";
import { packagesAskedFor } from "../packages/tool.ts";
import type { Prepared } from "../prepare/prepare.ts";
import type { Channel } from "../sandbox/channel.ts";
import type { Sandbox } from "../sandbox/containers.ts";
import { openSandbox } from "../sandbox/open.ts";
import { type AgentContext, runAgent } from "./agent.ts";
import { readAnswer } from "./assignment.ts";
import { Checkpoints } from "./checkpoints.ts";
import type { Conversation } from "./conversation.ts";
import { equipAgent } from "./equip.ts";
import { NeedsPermission } from "./tool.ts";
import { remarksIn } from "./tools/remarks.ts";

interface Parts {
  prepared: Prepared;
  start: StartingPoint;
  conversation: Conversation;
  gateway: Gateway;
}

interface Occasion {
  /** Why the agent stopped, if it was not done. */
  stoppedBy?: unknown;
  /** The agent is still at work. */
  interim?: boolean;
}

/** An agent and its sandbox, which stay the same through an attempt's rounds of work. */
export class AgentSession {
  /** The latest stored work. A job that was taken over starts with it. */
  result: Row.Result | null;
  repairRounds: number;
  private sandbox: Promise<Sandbox> | undefined;
  private context: AgentContext | undefined;
  private msLeft: number;

  constructor(private readonly parts: Parts) {
    const { job, worker } = parts.prepared;
    this.result = job.attempt?.result ?? null;
    this.repairRounds = this.result?.repairRounds ?? 0;
    this.msLeft = worker.core.config.maxMinutes * MINUTE_MS;
  }

  /** The result, if the agent had answered and that was stored before the job was taken over. */
  get finished(): Row.Result | undefined {
    const { result, parts } = this;
    const { main, entries } = parts.conversation;
    const isFinal = result && !result.interim && result.transcriptLength === entries.length;
    return isFinal && main.answer !== undefined ? result : undefined;
  }

  /** Lets the agent work until it has answered, and stores what it did, however it ends. */
  async work(): Promise<Row.Result> {
    const { prepared, conversation } = this.parts;
    const { job, worker } = prepared;
    this.context ??= await this.equip();
    const { context } = this;
    job.enter("running");

    const outOfTime = (): Error =>
      overBudget("time", count(worker.core.config.maxMinutes, "minute"), "DRYDOCK_MAX_MINUTES");
    const startedAt = Date.now();
    try {
      await withDeadline(job.signal, this.msLeft, outOfTime, (signal) => runAgent(context, signal));
    } catch (error) {
      const store = (): Promise<unknown> => this.store(context.channel, { stoppedBy: error });
      if (error instanceof Wait) await store();
      // Files that are still behind the transcript would make a checkpoint that lies.
      else if (conversation.hasOwn("reply", "result") && !context.checkpoints.isBehind) {
        await store().catch((cause: unknown) =>
          job.journal.notice("warning", `The work could not be stored. ${messageOf(cause)}`),
        );
      }
      throw error;
    }
    this.msLeft -= Date.now() - startedAt;
    return this.store(context.channel, {}).finally(() => context.checkpoints.moveOn());
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.context?.capabilities.map((capability) => capability.close?.()) ?? []);
    await (await this.sandbox?.catch(() => undefined))?.remove();
  }

  private equip(): Promise<AgentContext> {
    const { prepared, start, conversation, gateway } = this.parts;
    const { job, worker, commits } = prepared;
    // Stored work with no commit is the base again, also where the run started from more.
    const stored = this.result && keepsChanges(job.run.mode) ? (this.result.commit ?? commits.baseCommit) : undefined;
    this.sandbox = openSandbox(prepared, stored ?? start.commit, "agent");
    const opening = this.sandbox.then(({ channel }) => channel);
    const checkpoints = new Checkpoints(
      conversation,
      this.result?.transcriptLength ?? conversation.inherited,
      keepsChanges(job.run.mode) ? worker.core.config.checkpointSeconds * 1000 : Number.POSITIVE_INFINITY,
      async () => this.store(await opening, { interim: true }),
    );
    return equipAgent(prepared, opening, { thread: conversation.main, gateway, checkpoints });
  }

  private store(channel: Channel, occasion: Occasion): Promise<Row.Result> {
    return this.parts.prepared.worker.storing(() => this.storeNow(channel, occasion));
  }

  private async storeNow(channel: Channel, occasion: Occasion): Promise<Row.Result> {
    const { prepared, conversation } = this.parts;
    const { result: previous, repairRounds } = this;
    const { stoppedBy, interim = false } = occasion;
    const answer = readAnswer(conversation.main.answer ?? previous?.summary ?? "");
    const title = answer.title ?? previous?.title ?? null;
    const remarks = {
      ...remarksIn(conversation),
      packages: packagesAskedFor(conversation, prepared.environment),
      awaitedCall: stoppedBy instanceof NeedsPermission ? stoppedBy.callId : undefined,
    };
    const work = { ...(await this.files(channel, title, occasion)), title, summary: answer.summary, remarks };
    this.result = await storeResult(prepared, work, { conversation, repairRounds, previous, interim });
    return this.result;
  }

  private async files(channel: Channel, title: string | null, occasion: Occasion): Promise<Changes & Leftovers> {
    const { prepared, start } = this.parts;
    const { job, repository, commits, environment } = prepared;
    const { mirror } = repository;
    if (job.run.mode === "review") return { ...NO_CHANGES, ...NO_LEFTOVERS };
    if (!occasion.interim) {
      job.timeline.enter("collecting");
      job.journal.step("Collecting the changes");
    }

    // A checkpoint's commit was named before the agent gave its title, so it is never the result's.
    const known = start.settled(this.result?.interim ? null : this.result);
    const collected = keepsChanges(job.run.mode)
      ? await collect(channel, mirror, { known, interrupted: occasion.stoppedBy !== undefined })
      : { ...NO_LEFTOVERS, tree: await known.then(() => mirror.git(["rev-parse", `${start.commit}^{tree}`])) };
    const { tree, ...leftovers } = await protectPaths(mirror, start.commit, environment.rules.paths, collected);
    const commit = (await known).get(tree) ?? (await start.commitTree(tree, title));
    return { ...leftovers, ...(await changesOf(mirror, commits.baseCommit, commit)) };
  }
}
