import { Failure } from "../../core/failure.ts";
import { fetchResult } from "./fetch-result.ts";
import { print, printJson } from "./output.ts";
import { shortId } from "./words.ts";

export interface CheckoutOptions {
  attempt?: number;
  branch?: string;
  json?: boolean;
}

/** Switches to a local branch that holds the result. An existing branch only ever moves forward. */
export async function checkout(id: string, { attempt, branch: named, json }: CheckoutOptions): Promise<void> {
  const { clone, task, commit } = await fetchResult(id, attempt);
  const unpushed = `drydock/${shortId(task)}`;
  const usual = attempt ? `${unpushed}-attempt-${attempt}` : (task.result?.branch ?? unpushed);
  const branch = await clone.git(["check-ref-format", "--branch", named ?? usual]);

  const head = await clone.commitOf(`refs/heads/${branch}`);
  if (head && !(await clone.isAncestor(head, commit)) && !(await clone.isAncestor(commit, head))) {
    throw new Failure(
      "diverged",
      `Your branch ${branch} has commits that the result lacks, and was left as it is. Name another with --branch.`,
    );
  }
  await clone.git(["switch", "--quiet", "--no-overwrite-ignore", ...(head ? [branch] : ["--create", branch, commit])]);
  if (head) await clone.git(["merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit]);

  if (json) printJson({ id: task.id, branch, commit });
  else print(`Switched to ${branch}, which holds the result ${commit.slice(0, 8)}.`);
}
