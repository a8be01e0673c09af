import { orAbort } from "../../core/deadline.ts";
import type { Prepared } from "../prepare/prepare.ts";
import { changedFiles } from "./changes/changed-files.ts";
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
  const { worker, job, repository, commits, environment } = prepared;
  const { signal, journal } = job;
  const { mirror } = repository;
  const { baseCommit } = commits;
  const files = await changedFiles(mirror, baseCommit, commit, needsText);
  const plan = planFor(environment, files);
  const command = plan.commands.join("\n");

  function run(target: string, what: Plan, step: string, options?: Partial<RunOptions>): Promise<TestRun> {
    const inSlot = worker.heavySlots(() => {
      signal.throwIfAborted();
      journal.step(step);
      return runTests(prepared, target, what, { signal, ...options });
    });
    return orAbort(inSlot, signal);
  }

  journal.step("Waiting for a test slot");
  const onOutput = (text: string): void => journal.event({ type: "log", source: "test", text });
  const [result, base = result] = await Promise.all([
    run(commit, plan, command ? `$ ${command}` : "Running the checks", {
      onOutput,
      wanted: newDependencies(files),
    }).then((done) => {
      journal.step("Waiting for the tests on the base");
      return done;
    }),
    commit === baseCommit ? undefined : baseRun(plan),
  ]);

  const units = new Set([base, result].flatMap((one) => [...one.tests, ...one.faults].map(({ unit }) => unit)));
  const onlyTests = files.every((file) => testShareOf(file, units) === "all");
  const scripts = [command, ...(await Promise.all(["package.json", "Makefile"].map(settingsOnBase)))].join("\n");
  const first = { base, result, survey: survey(files, units, scripts) };

  async function settingsOnBase(path: string): Promise<string> {
    const text = await mirror.git(["cat-file", "blob", `${baseCommit}:${path}`], { maxBytes: 1 << 20 }).catch(() => "");
    return testSettingsIn(path, text);
  }

  /** Where a mix would be the base or the result again, that run has been made. */
  async function further(which: keyof FurtherRuns): Promise<TestRun> {
    if (which === "newTestsOnBase" && onlyTests) return result;
    if (which === "oldTestsOnResult" && (onlyTests || !first.survey.touchesTests)) return onlyTests ? base : result;
    const targets = {
      rerun: async () => commit,
      baseAgain: async () => baseCommit,
      newTestsOnBase: () => mixCommit(mirror, { code: baseCommit, tests: "after", files, units }),
      oldTestsOnResult: () => mixCommit(mirror, { code: commit, tests: "before", files, units }),
    };
    return run(await targets[which](), { ...plan, checks: {} }, STEPS[which]);
  }

  return {
    evidence: command ? await investigate(first, further) : first,
    subject: { commit, command: command || null, partial: plan.files !== undefined },
  };
}
