import { z } from "zod";

export const Verdict = z.enum(["passed", "no_worse", "failed", "untested"]);
export type Verdict = z.infer<typeof Verdict>;

/** No test is in two of them. */
export const TEST_LISTS = ["fixed", "broke", "stillFailing", "added", "removed", "flaky"] as const;
export type TestList = (typeof TEST_LISTS)[number];

/** The most names that a list holds when one task is read. */
export const MAX_LISTED_TESTS = 1000;
/** The same in events and in lists of tasks. */
export const MAX_BRIEFLY_LISTED_TESTS = 50;

const Tests = z.array(z.object({ name: z.string() }));

export const CheckResult = z.object({
  name: z.string(),
  verdict: Verdict.describe("`no_worse`: it fails on the base too, and says nothing new."),
  exitCode: z.int().nullable(),
  baseExitCode: z.int().nullable(),
});
export type CheckResult = z.infer<typeof CheckResult>;

export const Proof = z.object({
  verdict: Verdict,
  summary: z.string().describe("What the runs showed, and why the verdict is what it is, in plain text."),
  commit: z.string().nullable().describe("The commit that was tested. Null until it has been."),
  command: z.string().nullable(),
  exitCode: z.int().nullable(),
  perTest: z.boolean().describe("False if there were no per-test results, so that the exit code alone decided."),
  partial: z.boolean().describe("Only the tests for the changed files ran."),
  fixed: Tests.describe("Fail on the base's code, and pass on the result."),
  broke: Tests.describe("Fail on the result, and passed on the base or are new."),
  stillFailing: Tests.describe("Fail on both."),
  added: Tests.describe("New or changed, and pass, but were not seen to fail on the base's code."),
  removed: Tests.describe("Ran on the base, and are now deleted, skipped or deselected."),
  flaky: Tests.describe("Failed in one run of the result, and passed in another."),
  totals: z
    .record(z.enum([...TEST_LISTS, "unchanged"]), z.int())
    .describe("The true counts, since long lists are cut. `unchanged` tests pass on both."),
  checks: z.array(CheckResult),
  warnings: z.array(z.string()),
});
export type Proof = z.infer<typeof Proof>;
