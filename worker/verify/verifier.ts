import type { Row } from "../../core/database/client.ts";
import { proofOf } from "../../core/tasks/proof.ts";
import type { Prepared } from "../prepare/prepare.ts";
import { repairRequest } from "./feedback.ts";
import { verify } from "./verify.ts";

/** The tests of one attempt, from the moment that its environment is ready until it ends. */
export class Verifier {
  constructor(private readonly prepared: Prepared) {}

  /** Returns the result with its proof stored. */
  verify(result: Row.Result, commit: string): Promise<Row.Result> {
    return verify(this.prepared, result, commit);
  }

  /** What to tell the agent about a verified result, if there is anything for it to mend. */
  async repairRequest(result: Row.Result): Promise<string | undefined> {
    return proofOf(result).verdict === "failed" ? repairRequest(this.prepared.worker.core.db, result) : undefined;
  }
}
