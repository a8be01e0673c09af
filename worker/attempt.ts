import type { Row } from "../core/database/client.ts";
import { MINUTE_MS, withDeadline } from "../core/deadline.ts";
import { messageOf } from "../core/failure.ts";
import { openModel } from "../core/models/providers.ts";
import { noModel } from "../core/tasks/operations.ts";
import { moveAttempt } from "../core/tasks/runs.ts";
import { count } from "../core/text.ts";
import { collect } from "./collect/collect.ts";
import { storeResult } from "./collect/store.ts";
import type { HeldJob } from "./jobs/held-job.ts";
import { waitForDisk } from "./prepare/disk.ts";
import { type Prepared, prepare } from "./prepare/prepare.ts";
import { runAgent } from "./run/agent.ts";
import { Conversation } from "./run/conversation.ts";
import { Gateway, overBudget } from "./run/gateway.ts";
import type { Sandbox } from "./sandbox/containers.ts";
import { openSandbox } from "./sandbox/open.ts";
import { Verifier } from "./verify/verifier.ts";
import type { Worker } from "./worker.ts";

const MAX_REPAIR_ROUNDS = 2;

/** One agent's try at a run: prepare, then run, collect and verify, again while the tests fail. */
export async function runAttempt(worker: Worker, job: HeldJob): Promise<void> {
  const { config, connections, db } = worker.core;
  const { requestedModel } = job.run.task;
  const connection = requestedModel ? { model: requestedModel } : await connections.model();
  if (!connection) throw noModel();

  await waitForDisk(worker, job);
  await job.change(async (change) => {
    if (change.task.model !== connection.model) await change.update({ model: connection.model });
    await moveAttempt(change, job.attempt?.id ?? 0, "preparing");
  });
  const [model, conversation] = await Promise.all([openModel(connection), Conversation.load(db, job)]);
  const prepared = await prepare(worker, job);
  const attempt = new Attempt(prepared, conversation, new Gateway(model, config, job.journal));
  try {
    await attempt.carryOut();
  } finally {
    await attempt.sandbox?.remove();
    prepared.snapshot.release();
  }
}

class Attempt {
  sandbox: Sandbox | undefined;
  /** The latest stored work. A job that was taken over starts with it. */
  private result: Row.Result | null;
  private repairRounds: number;
  private agentMsLeft: number;

  constructor(
    private readonly prepared: Prepared,
    private readonly conversation: Conversation,
    private readonly gateway: Gateway,
  ) {
    this.result = prepared.job.attempt?.result ?? null;
    this.repairRounds = this.result?.repairRounds ?? 0;
    this.agentMsLeft = prepared.worker.core.config.maxMinutes * MINUTE_MS;
  }

  async carryOut(): Promise<void> {
    const { prepared, conversation } = this;
    const verifier = new Verifier(prepared);
    let result = this.result && conversation.answer !== undefined ? this.result : await this.work();
    // A commit that already has its proof is one that the agent left as it was, so there is no more to ask.
    while (result.commit && !result.proofJson) {
      result = this.result = await verifier.verify(result, result.commit);
      const request = this.repairRounds < MAX_REPAIR_ROUNDS && (await verifier.repairRequest(result));
      if (!request) return;

      this.repairRounds++;
      prepared.job.journal.notice(
        "info",
        `The tests failed, so the agent gets their output (round ${this.repairRounds} of ${MAX_REPAIR_ROUNDS}).`,
      );
      conversation.tell(request);
      result = await this.work();
    }
  }

  /** Lets the agent work until it has answered, and stores what it did, however it ends. */
  private async work(): Promise<Row.Result> {
    const { prepared, conversation, gateway } = this;
    const { job, environment, commits } = prepared;
    const { journal } = job;
    this.sandbox ??= await openSandbox(prepared, this.result?.commit ?? commits.startCommit, "agent");
    const { channel } = this.sandbox;
    await job.enter("running");

    const { instructions, allowedHosts, test } = environment;
    const briefing = { instructions, allowedHosts, testCommand: test.join("\n") || null };
    const outOfTime = (): Error =>
      overBudget("time", count(prepared.worker.core.config.maxMinutes, "minute"), "DRYDOCK_MAX_MINUTES");
    const [startedAt, startLength] = [Date.now(), conversation.messages.length];
    try {
      await withDeadline(job.signal, this.agentMsLeft, outOfTime, (signal) =>
        runAgent({ channel, briefing, conversation, gateway, journal }, signal),
      );
    } catch (error) {
      if (conversation.messages.slice(startLength).some(({ role }) => role === "assistant")) {
        await this.store(this.sandbox, true).catch((cause: unknown) =>
          journal.notice("warning", `The work could not be stored. ${messageOf(cause)}`),
        );
      }
      throw error;
    }
    this.agentMsLeft -= Date.now() - startedAt;
    return this.store(this.sandbox, false);
  }

  private async store({ channel }: Sandbox, interrupted: boolean): Promise<Row.Result> {
    const { prepared, conversation, repairRounds, result: previous } = this;
    prepared.job.journal.step("Collecting the changes");
    const collected = await collect(prepared, channel, { previous, interrupted });
    this.result = await storeResult(prepared, collected, { conversation, repairRounds, previous });
    return this.result;
  }
}
