import type { Row } from "../../core/database/client.ts";
import { MINUTE_MS, withDeadline } from "../../core/deadline.ts";
import { messageOf } from "../../core/failure.ts";
import { count } from "../../core/text.ts";
import { changesOf, collect, NO_CHANGES, NO_LEFTOVERS } from "../collect/collect.ts";
import type { StartingPoint } from "../collect/starting-point.ts";
import { storeResult } from "../collect/store.ts";
import { packagesAskedFor } from "../packages/tool.ts";
import type { Prepared } from "../prepare/prepare.ts";
import type { Sandbox } from "../sandbox/containers.ts";
import { openSandbox } from "../sandbox/open.ts";
import { runAgent } from "./agent.ts";
import { type Assignment, readAnswer } from "./assignment.ts";
import type { Conversation } from "./conversation.ts";
import { type Gateway, overBudget } from "./gateway.ts";
import { remarksIn } from "./worker-tools.ts";

interface Parts {
  prepared: Prepared;
  start: StartingPoint;
  assignment: Assignment;
  conversation: Conversation;
  gateway: Gateway;
}

/** An agent and its sandbox, which stay the same through an attempt's rounds of work. */
export class AgentSession {
  /** The latest stored work. A job that was taken over starts with it. */
  result: Row.Result | null;
  repairRounds: number;
  private sandbox: Sandbox | undefined;
  private msLeft: number;

  constructor(private readonly parts: Parts) {
    const { job, worker } = parts.prepared;
    this.result = job.attempt?.result ?? null;
    this.repairRounds = this.result?.repairRounds ?? 0;
    this.msLeft = worker.core.config.maxMinutes * MINUTE_MS;
  }

  /** Lets the agent work until it has answered, and stores what it did, however it ends. */
  async work(): Promise<Row.Result> {
    const { prepared, start, assignment, conversation, gateway } = this.parts;
    const { job, environment, worker } = prepared;
    const { journal } = job;
    this.sandbox ??= await openSandbox(prepared, this.result?.commit ?? start.commit, "agent");
    const { channel } = this.sandbox;
    job.enter("running");

    const { allowedHosts, test } = environment;
    const briefing = {
      model: job.run.task.model ?? "",
      keepsChanges: job.run.mode !== "review",
      isSubagent: false,
      allowedHosts,
      testCommand: test.join("\n") || null,
    };
    const outOfTime = (): Error =>
      overBudget("time", count(worker.core.config.maxMinutes, "minute"), "DRYDOCK_MAX_MINUTES");
    const [startedAt, startLength] = [Date.now(), conversation.messages.length];
    try {
      await withDeadline(job.signal, this.msLeft, outOfTime, (signal) =>
        runAgent({ channel, briefing, assignment, conversation, gateway, journal }, signal),
      );
    } catch (error) {
      if (conversation.messages.slice(startLength).some(({ role }) => role === "assistant")) {
        await this.store(this.sandbox, true).catch((cause: unknown) =>
          journal.notice("warning", `The work could not be stored. ${messageOf(cause)}`),
        );
      }
      throw error;
    }
    this.msLeft -= Date.now() - startedAt;
    return this.store(this.sandbox, false);
  }

  async close(): Promise<void> {
    await this.sandbox?.remove();
  }

  private async store({ channel }: Sandbox, interrupted: boolean): Promise<Row.Result> {
    const { prepared, start, assignment, conversation } = this.parts;
    const { job, repository, commits } = prepared;
    const { result: previous, repairRounds } = this;
    const answer = readAnswer(conversation.answer ?? previous?.summary ?? "");
    const title = answer.title ?? previous?.title ?? null;
    const own = conversation.messages.slice(job.run.parent?.transcriptLength);
    const remarks = {
      ...remarksIn(own, assignment.tools),
      packages: packagesAskedFor(own, assignment.tools, prepared.environment),
    };

    let files = { ...NO_CHANGES, ...NO_LEFTOVERS };
    if (job.run.mode !== "review") {
      job.journal.step("Collecting the changes");
      const known = start.settled(previous);
      const { tree, ...leftovers } = await collect(channel, repository.mirror, { known, interrupted });
      const commit = (await known).get(tree) ?? (await start.commitTree(tree, title));
      files = { ...leftovers, ...(await changesOf(repository.mirror, commits.baseCommit, commit)) };
    }
    this.result = await storeResult(
      prepared,
      { ...files, title, summary: answer.summary, remarks },
      { conversation, repairRounds, previous },
    );
    return this.result;
  }
}
