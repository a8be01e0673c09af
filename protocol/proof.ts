import { z } from "zod";

export const Verdict = z.enum(["passed", "no_worse", "failed", "untested"]);
export type Verdict = z.infer<typeof Verdict>;

const Tests = z.array(z.object({ name: z.string() }));

export const Proof = z.object({
  verdict: Verdict,
  command: z.string().nullable(),
  exitCode: z.int().nullable(),
  fixed: Tests,
  broke: Tests,
  stillFailing: Tests,
  added: Tests,
  removed: Tests,
  flaky: Tests,
  warnings: z.array(z.string()),
});
export type Proof = z.infer<typeof Proof>;
