import { orAbort } from "../../core/deadline.ts";
import type { Mirror } from "../git/mirror.ts";
import type { Prepared } from "../prepare/prepare.ts";
import { changedFiles, differingPaths, markTestFiles } from "./changes/changed-files.ts";
import { mixCommit } from "./changes/mix.ts";
import { needsText, newDependencies, survey, testShareOf } from "./changes/survey.ts";
import { testSettingsIn } from "./changes/test-settings.ts";
import { type Evidence, type FurtherRuns, investigate } from "./judge/evidence.ts";
import type { Subject } from "./judge/judge.ts";
import { type Plan, planFor } from "./runs/plan.ts";
import { type RunOptions, runTests } from "./runs/run-tests.ts";
import type { TestRun } from "./runs/test-run.ts";

const STEPS: Record<keyof FurtherRuns, string> = {
  rerun: "Running the tests again, to see whether they are flaky",
  newTestsOnBase: "Running the new tests on the base's code",
  oldTestsOnResult: "Running the base's tests on the new code",
  baseAgain: "Running the base's tests again",
};

/** Makes every run that the proof of one commit needs. */
export async function gatherEvidence(
  prepared: Prepared,
  commit: string,
  baseRun: (plan: Plan) => Promise<TestRun>,
): Promise<{ evidence: Evidence; subject: Subject }> {
  const { worker, job, repository, commits, environment, snapshot } = prepared;
  const { signal, journal } = job;
  const { mirror } = repository;
  const { baseCommit } = commits;
  const files = await changedFiles(mirror, baseCommit, commit, needsText);
  const plan = planFor(environment, files);
  const command = plan.commands.join("\n");
  // A snapshot with packages that were approved for this task has the manifests that ask for them.
  const unlikeSnapshot = await differingPaths(mirror, snapshot.commit, commit);
  const notInstalled = files.filter(({ path }) => unlikeSnapshot.has(path));
  const dependencies = newDependencies(notInstalled);
  const onOutput = (text: string): void => journal.event({ type: "log", source: "test", text });

  async function run(target: string, what: Plan, step: string, options?: Partial<RunOptions>): Promise<TestRun> {
    const inSlot = worker.heavySlots(() => {
      signal.throwIfAborted();
      journal.step(step);
      return runTests(prepared, target, what, { signal, ...options });
    });
    return orAbort(inSlot, signal);
  }

  journal.step("Waiting for a test slot");
  const onResult = run(commit, plan, command ? `$ ${command}` : "Running the checks", { onOutput, dependencies });
  const [result, base] = await Promise.all([
    onResult.finally(() => signal.aborted || journal.step("Comparing with the base")),
    commit === baseCommit ? onResult : baseRun(plan),
  ]);

  const units = [base, result].flatMap(({ tests, faults }) => [...tests, ...faults].map(({ unit }) => unit));
  await markTestFiles(mirror, files, new Set(units));
  const scripts = [command, await scriptsBehind(command, mirror, baseCommit)].join("\n");
  const first = { base, result, survey: survey(files, scripts, notInstalled) };
  const onlyTests = files.every((file) => testShareOf(file) === "all");

  async function further(which: keyof FurtherRuns): Promise<TestRun> {
    // Where a mix would be the base or the result again, that run has been made.
    if (which === "newTestsOnBase" && onlyTests) return result;
    if (which === "oldTestsOnResult" && !first.survey.touchesTests) return result;
    if (which === "oldTestsOnResult" && onlyTests) return base;
    const targets = {
      rerun: () => commit,
      baseAgain: () => baseCommit,
      newTestsOnBase: () => mixCommit(mirror, { code: baseCommit, tests: "after", files }),
      oldTestsOnResult: () => mixCommit(mirror, { code: commit, tests: "before", files }),
    };
    return run(await targets[which](), { ...plan, checks: {} }, STEPS[which]);
  }

  return {
    evidence: command ? await investigate(first, further) : first,
    subject: { commit, command: command || null, partial: plan.files !== undefined },
  };
}

/** The test scripts of the Makefile or package.json that a command hands over to. */
async function scriptsBehind(command: string, mirror: Mirror, commit: string): Promise<string> {
  const path = /\bmake\b/.test(command) ? "Makefile" : /\b(p?npm|yarn|bun)\b/.test(command) && "package.json";
  const blob = path && `${commit}:${path}`;
  const text = blob && (await mirror.git(["cat-file", "blob", blob], { maxBytes: 1 << 20 }).catch(() => ""));
  return path && text ? testSettingsIn(path, text) : "";
}
