import type { Row } from "../../core/database/client.ts";
import { orAbort } from "../../core/deadline.ts";
import { writeArtifact } from "../../core/tasks/artifacts.ts";
import { proofOf, proofWith } from "../../core/tasks/proof.ts";
import type { Proof } from "../../protocol/task.ts";
import type { Prepared } from "../prepare/prepare.ts";
import { openSandbox } from "../sandbox/open.ts";
import { runScript, ScriptFailure } from "../sandbox/scripts.ts";

interface TestRun {
  proof: Proof;
  log: string;
}

/** Runs the trusted commit's test command on a result, in a fresh offline container, and stores what it saw. */
export async function verify(prepared: Prepared, result: Row.Result, commit: string): Promise<Row.Result> {
  const { worker, job, environment } = prepared;
  let run: TestRun = {
    proof: proofWith({ verdict: "untested", warnings: ["No test command is known. Set test in .drydock.yml."] }),
    log: "",
  };
  if (environment.test.length) {
    await job.enter("verifying");
    job.journal.step("Waiting for a test slot");
    run = await orAbort(
      worker.heavySlots(() => runTests(prepared, commit)),
      job.signal,
    );
  }
  const verified = await job.change(async ({ tx }) => {
    await writeArtifact(tx, result.id, "testLog", Buffer.from(run.log));
    return tx.result.update({ where: { id: result.id }, data: { proofJson: JSON.stringify(run.proof) } });
  });
  job.journal.event({ type: "proof", proof: proofOf(verified) });
  return verified;
}

async function runTests(prepared: Prepared, commit: string): Promise<TestRun> {
  const { worker, job, environment } = prepared;
  const { signal, journal } = job;
  const minutes = worker.core.config.testMinutes;
  const command = environment.test.join("\n");
  signal.throwIfAborted();
  journal.step(`$ ${command}`);
  try {
    const sandbox = await openSandbox(prepared, commit, "test");
    const onOutput = (text: string): void => journal.event({ type: "log", source: "test", text });
    const { exitCode, log } = await runScript(
      sandbox.channel,
      { commands: environment.test },
      { minutes, signal, onOutput },
    ).finally(sandbox.remove);
    const warnings =
      exitCode === null ? [`The tests were stopped after ${minutes} minutes (DRYDOCK_TEST_MINUTES).`] : [];
    return { proof: proofWith({ verdict: exitCode === 0 ? "passed" : "failed", command, exitCode, warnings }), log };
  } catch (error) {
    // It worked where the agent started, so the result has broken it.
    if (!(error instanceof ScriptFailure)) throw error;
    const warnings = [`The ${error.setting} command fails on the result, so the tests did not run.`];
    return {
      proof: proofWith({ verdict: "failed", command, exitCode: error.run.exitCode, warnings }),
      log: error.run.log,
    };
  }
}
