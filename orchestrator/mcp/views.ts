// What a model is told of a task. It pays for every word, and its context is finite, so all of it is short and bounded.
import { shorten } from "../../core/text.ts";
import type { TaskEvent } from "../../protocol/events.ts";
import { TEST_LISTS } from "../../protocol/proof.ts";
import type { Proof, Task, TaskWithPrompt } from "../../protocol/task.ts";

const MAX_LISTED = 10;
const MAX_LINE = 200;
const MAX_NOTE = 1000;
const MAX_TEXT = 8000;

export function rowOf({ id, title, repo, status, waitingFor, result, createdAt }: Task): object {
  return {
    id,
    title,
    repo,
    status,
    waitingFor: waitingFor?.code,
    tests: result?.commit ? result.proof.verdict : undefined,
    pullRequestUrl: result?.pullRequestUrl ?? undefined,
    createdAt,
  };
}

export function detailOf(task: TaskWithPrompt, url: string): object {
  const { id, title, repo, base, status, step, error, waitingFor, result, usage, prompt } = task;
  return {
    id,
    title,
    repo,
    base: base ?? undefined,
    status,
    step: (!task.endedAt && step) || undefined,
    error: error ? shorten(error, MAX_TEXT) : undefined,
    waitingFor: waitingFor ? { code: waitingFor.code, message: shorten(waitingFor.message, MAX_TEXT) } : undefined,
    prompt: prompt === title ? undefined : shorten(prompt, MAX_NOTE),
    summary: result && result.summary !== waitingFor?.message ? shorten(result.summary, MAX_TEXT) : undefined,
    ...(result?.commit && {
      commit: result.commit,
      branch: result.branch,
      pullRequestUrl: result.pullRequestUrl,
      diff: result.diff,
      tests: testsOf(result.proof),
    }),
    cost: usage.cost ?? undefined,
    page: new URL(`/tasks/${id}`, url).href,
    next: nextStep(task),
  };
}

function testsOf(proof: Proof): object {
  const lists = TEST_LISTS.filter((list) => proof.totals[list]).map((list) => {
    const names = proof[list].slice(0, MAX_LISTED).map(({ name }) => shorten(name, MAX_LINE));
    return [list, { total: proof.totals[list], names }];
  });
  return {
    verdict: proof.verdict,
    summary: shorten(proof.summary, MAX_NOTE),
    ...Object.fromEntries(lists),
    warnings: proof.warnings.slice(0, MAX_LISTED).map((warning) => shorten(warning, MAX_NOTE / 2)),
  };
}

function nextStep({ status, waitingFor, result, endedAt }: Task): string | undefined {
  if (!endedAt) return "It is still at work. Call wait_for_task.";
  if (waitingFor?.code === "question") return "Answer with send_message.";
  if (waitingFor?.code === "publish") return "Read get_diff. If the user agrees, call publish_task.";
  if (waitingFor) return "If the user agrees, call approve_task. To decline or change it, call send_message.";
  if (status !== "completed") return "get_transcript shows what happened. retry_task or send_message goes on.";
  return result?.commit ? "get_diff shows the change. send_message asks for more." : undefined;
}

/** One entry of a transcript, or none for an event that only the dashboard needs. */
export function entryOf(event: TaskEvent): string | undefined {
  const text = textOf(event);
  return text ? `#${event.seq} ${event.type}${event.attempt ? ` (attempt ${event.attempt})` : ""}: ${text}` : undefined;
}

function textOf(event: TaskEvent): string | undefined {
  switch (event.type) {
    case "status":
      return shorten([event.status, event.error].filter(Boolean).join(". "), MAX_NOTE);
    case "message":
    case "text":
    case "notice":
      return shorten(event.text, MAX_TEXT);
    case "log":
      return endOf(event.text);
    case "tool_call":
      return shorten(`${event.name} ${JSON.stringify(event.input)}`, MAX_NOTE);
    case "tool_result":
      return endOf(event.output);
    case "proof":
      return shorten(`${event.proof.verdict}. ${event.proof.summary}`, MAX_NOTE);
    default:
      return undefined;
  }
}

function endOf(output: string): string {
  return output.length > MAX_NOTE ? `…${output.slice(-MAX_NOTE).toWellFormed()}` : output;
}
