import type { Proof, Verdict } from "../../protocol/task.ts";
import type { Row } from "../database/client.ts";

export function proofWith(facts: Partial<Proof> & { verdict: Verdict }): Proof {
  const tests = { fixed: [], broke: [], stillFailing: [], added: [], removed: [], flaky: [] };
  return { command: null, exitCode: null, ...tests, warnings: [], ...facts };
}

/** What the tests showed, together with what collecting the result found to warn of. */
export function proofOf(result: Row.Result): Proof {
  const proof: Proof = result.proofJson ? JSON.parse(result.proofJson) : proofWith({ verdict: "untested" });
  return { ...proof, warnings: [...result.warnings, ...proof.warnings] };
}
