import { setTimeout as sleep } from "node:timers/promises";
import type { Row } from "../../core/database/client.ts";
import { writeArtifact } from "../../core/tasks/artifacts.ts";
import { briefProof, proofOf, proofWith } from "../../core/tasks/proof.ts";
import type { Proof } from "../../protocol/proof.ts";
import type { Prepared } from "../prepare/prepare.ts";
import { fullLog, repairRequest } from "./feedback.ts";
import { gatherEvidence } from "./gather.ts";
import { judgeAlone } from "./judge/alone.ts";
import { judge, NO_COMMAND } from "./judge/judge.ts";
import { baseRun } from "./runs/base-runs.ts";
import { fullPlan, isEmpty, type Plan } from "./runs/plan.ts";
import type { TestRun } from "./runs/test-run.ts";

/** Long enough for the agent's own container to be up. */
const HEAD_START_MS = 1000;

/** The tests of one attempt, from the moment that its environment is ready until it ends. */
export class Verifier {
  /** Also a run that timed out, which is not stored, serves all of this attempt's rounds. */
  private readonly baseRuns = new Map<string, Promise<TestRun>>();
  private readonly requests = new Map<string, string>();

  constructor(private readonly prepared: Prepared) {
    const plan = fullPlan(prepared.environment);
    // Whatever goes wrong there is met again by `verify`.
    if (!isEmpty(plan) && !prepared.environment.testChanged.length) this.runBaseEarly(plan).catch(() => {});
  }

  /** Returns the result with its proof stored. */
  async verify(result: Row.Result, commit: string): Promise<Row.Result> {
    const { job, environment, commits } = this.prepared;
    if (isEmpty(fullPlan(environment)) && !environment.testChanged.length)
      return this.store(
        result,
        proofWith({ verdict: "untested", commit, summary: NO_COMMAND, warnings: [NO_COMMAND] }),
        "",
      );

    job.enter("verifying");
    const { evidence, subject } = await gatherEvidence(this.prepared, commit, (plan) => this.baseRun(plan));
    const judgement = (commit === commits.baseCommit ? judgeAlone : judge)(evidence, subject);
    if (judgement.needsRepair) this.requests.set(result.id, repairRequest(judgement, evidence));
    return this.store(result, judgement.proof, fullLog(evidence));
  }

  /** What to tell the agent about a result that this has verified, if there is anything for it to mend. */
  async repairRequest(result: Row.Result): Promise<string | undefined> {
    return this.requests.get(result.id);
  }

  /** While the agent works, but never in the last free slot, which a set-up or a result may be about to need. */
  private async runBaseEarly(plan: Plan): Promise<void> {
    const { worker, job } = this.prepared;
    const slots = worker.heavySlots;
    do await sleep(HEAD_START_MS, undefined, { signal: job.signal });
    while (slots.activeCount + slots.pendingCount >= Math.max(1, slots.concurrency - 1));
    await this.baseRun(plan);
  }

  private baseRun(plan: Plan): Promise<TestRun> {
    const key = JSON.stringify([this.prepared.snapshot.image, plan]);
    const run = this.baseRuns.get(key) ?? baseRun(this.prepared, plan);
    this.baseRuns.set(key, run);
    run.catch(() => this.baseRuns.delete(key));
    return run;
  }

  private async store(result: Row.Result, proof: Proof, log: string): Promise<Row.Result> {
    const { job } = this.prepared;
    const verified = await job.change(async ({ tx }) => {
      await writeArtifact(tx, result.id, "testLog", Buffer.from(log));
      return tx.result.update({ where: { id: result.id }, data: { proofJson: JSON.stringify(proof) } });
    });
    job.journal.event({ type: "proof", proof: briefProof(proofOf(verified)) });
    return verified;
  }
}
