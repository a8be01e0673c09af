import type { Row } from "../../core/database/client.ts";
import { MINUTE_MS, withDeadline } from "../../core/deadline.ts";
import { Failure, messageOf, Wait } from "../../core/failure.ts";
import { keepsChanges } from "../../core/tasks/modes.ts";
import { count } from "../../core/text.ts";
import { leftoversOf, NO_LEFTOVERS } from "../collect/leftovers.ts";
import type { StartingPoint } from "../collect/starting-point.ts";
import { storeResult } from "../collect/store.ts";
import { type Gateway, overBudget } from "../models/gateway.ts";
import type { Prepared } from "../prepare/prepare.ts";
import type { Channel } from "../sandbox/channel.ts";
import type { Sandbox } from "../sandbox/containers.ts";
import { openSandbox } from "../sandbox/open.ts";
import { Overrun } from "../sandbox/overrun.ts";
import { type AgentContext, restoreFiles, runAgent } from "./agent.ts";
import { Checkpoints } from "./checkpoints.ts";
import type { Conversation } from "./conversation.ts";
import { equipAgent } from "./equip.ts";
import { gatherWork, type Occasion } from "./work.ts";

/** Enough for the calls between two checkpoints, of which the last may take 30 minutes. */
const RESTORE_MINUTES = 35;

interface Parts {
  prepared: Prepared;
  start: StartingPoint;
  conversation: Conversation;
  gateway: Gateway;
}

/** An agent and its sandbox, which as a rule stay the same through an attempt's rounds of work. */
export class AgentSession {
  /** The latest stored work. A job that was taken over starts with it. */
  result: Row.Result | null;
  repairRounds: number;
  private sandbox: Promise<Sandbox> | undefined;
  private context: AgentContext | undefined;
  /** It serves only the first sandbox. */
  private reservation: Prepared["reservation"];
  private earlier = NO_LEFTOVERS;

  constructor(private readonly parts: Parts) {
    const { job, reservation } = parts.prepared;
    this.reservation = reservation;
    this.result = job.attempt?.result ?? null;
    this.repairRounds = this.result?.repairRounds ?? 0;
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
    const { maxMinutes } = worker.core.config;
    const context = this.context ?? (await this.equip());
    job.enter("running");

    const outOfTime = (): Error => overBudget("time", count(maxMinutes, "minute"), "DRYDOCK_MAX_MINUTES");
    const { clock } = conversation;
    try {
      await clock.time(() =>
        withDeadline(job.signal, maxMinutes * MINUTE_MS - clock.ms, outOfTime, (signal) => runAgent(context, signal)),
      );
    } catch (error) {
      if (error instanceof Wait) await this.keep(context, error);
      // Files that are still behind the transcript would make a checkpoint that lies.
      else if (conversation.hasOwn("reply", "result") && !context.checkpoints.isBehind) {
        await this.keep(context, error).catch((cause: unknown) =>
          job.journal.notice("warning", `The work could not be stored. ${messageOf(cause)}`),
        );
      }
      throw error;
    }
    return this.keep(context).finally(() => this.context?.checkpoints.moveOn());
  }

  async close(): Promise<void> {
    const { context, sandbox } = this;
    this.context = this.sandbox = undefined;
    await Promise.allSettled(context?.capabilities.map((capability) => capability.close?.()) ?? []);
    await (await sandbox?.catch(() => undefined))?.remove();
  }

  /** Opens a sandbox at the latest stored work. */
  private async equip(): Promise<AgentContext> {
    const { prepared, start, conversation, gateway } = this.parts;
    const { job, worker, commits } = prepared;
    const { db, config } = worker.core;
    // Stored work with no commit is the base again, also where the run started from more.
    const stored = this.result && keepsChanges(job.run.mode) ? (this.result.commit ?? commits.baseCommit) : undefined;
    this.sandbox = openSandbox({ ...prepared, reservation: this.reservation }, stored ?? start.commit, "agent");
    this.reservation = undefined;
    const opening = this.sandbox.then(({ channel }) => channel);
    const checkpoints = new Checkpoints(
      conversation,
      this.result?.transcriptLength ?? conversation.inherited,
      keepsChanges(job.run.mode) ? config.checkpointSeconds * 1000 : Number.POSITIVE_INFINITY,
      async () => this.store(await opening, { interim: true }),
    );
    [this.context, this.earlier] = await Promise.all([
      equipAgent(prepared, opening, { thread: conversation.main, gateway, checkpoints }),
      leftoversOf(db, this.result ?? job.run.parent),
    ]);
    return this.context;
  }

  /** If the sandbox is dead or cannot hand over its files, a new one makes them again from the last checkpoint. */
  private async keep({ channel }: AgentContext, stoppedBy?: unknown): Promise<Row.Result> {
    const { job, worker } = this.parts.prepared;
    try {
      return await this.store(channel, { stoppedBy });
    } catch (error) {
      const isSandboxFault = error instanceof Failure && error.code.startsWith("sandbox_");
      if (!isSandboxFault && channel.isOpen && !(stoppedBy instanceof Overrun)) throw error;
      // After an outage, whoever takes the job over does the same.
      await job.ruleOutOutage();
      worker.core.log.warn({ err: error, task: job.run.taskId }, "a sandbox could not hand over its files");
      job.journal.notice("warning", "The sandbox could not hand over its files, so a new one makes them again.");
    }
    await this.close();
    const fresh = await this.equip();
    const tooSlow = (): Error =>
      new Failure("sandbox_stuck", "The files could not be restored in time. Retry the task.");
    await withDeadline(job.signal, RESTORE_MINUTES * MINUTE_MS, tooSlow, (signal) => restoreFiles(fresh, signal));
    return this.store(fresh.channel, { stoppedBy });
  }

  private store(channel: Channel, occasion: Occasion): Promise<Row.Result> {
    const { prepared, conversation } = this.parts;
    return prepared.worker.storing.pass(async () => {
      const { result: previous, earlier, repairRounds } = this;
      const work = await gatherWork({ ...this.parts, channel, previous, earlier }, occasion);
      const interim = occasion.interim ?? false;
      this.result = await storeResult(prepared, work, { conversation, repairRounds, previous, interim });
      return this.result;
    });
  }
}
