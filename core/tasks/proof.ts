import { MAX_BRIEFLY_LISTED_TESTS, type Proof, TEST_LISTS, type TestList, type Verdict } from "../../protocol/proof.ts";
import type { Row } from "../database/client.ts";

export function forEachList<Value>(make: (list: TestList) => Value): Record<TestList, Value> {
  return Object.fromEntries(TEST_LISTS.map((list) => [list, make(list)])) as Record<TestList, Value>;
}

export function proofWith(facts: Partial<Proof> & { verdict: Verdict }): Proof {
  return {
    summary: "",
    commit: null,
    command: null,
    exitCode: null,
    perTest: false,
    partial: false,
    ...forEachList(() => []),
    totals: { ...forEachList(() => 0), unchanged: 0 },
    checks: [],
    warnings: [],
    ...facts,
  };
}

/** What the tests showed, together with what collecting the result found to warn of. */
export function proofOf(result: Row.Result): Proof {
  const proof = proofWith(result.proofJson ? JSON.parse(result.proofJson) : { verdict: "untested" });
  return { ...proof, warnings: [...result.warnings, ...proof.warnings] };
}

/** For events and lists of tasks, where many proofs travel together. */
export function briefProof(proof: Proof): Proof {
  return { ...proof, ...forEachList((list) => proof[list].slice(0, MAX_BRIEFLY_LISTED_TESTS)) };
}
