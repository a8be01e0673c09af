import { count, shorten } from "../../core/text.ts";
import type { Proof, Task } from "../../protocol/task.ts";
import { oneLine, plain, print, printJson, type Span, styled } from "./output.ts";
import { Server } from "./server.ts";
import { costWord, diffWords, hasVerdict, shortId, statusWord, timeBetween, verdictWord } from "./words.ts";

const MAX_FILES = 50;
const MAX_TESTS = 10;
const MAX_PROMPT = 2000;
const LABEL_WIDTH = 14;

export async function show(id: string, { json }: { json?: boolean }): Promise<void> {
  const server = new Server();
  const task = await server.task(id);
  if (json) return printJson(task);

  const { usage, result, startedAt } = task;
  printTitle(task);
  fact("Repository", task.repo, task.base ? `, from ${task.base}` : "");
  fact("Agent", [task.agent, task.model, `${task.mode} mode`].filter(Boolean).join(", "));
  fact("Submitted", `${timeBetween(task.createdAt)} ago, by ${task.submitter}`);
  const used = [count(usage.steps, "step"), count(usage.inputTokens + usage.outputTokens, "token"), costWord(task)];
  if (startedAt) fact("Used", [timeBetween(startedAt, task.endedAt), ...used].filter(Boolean).join(", "));
  fact("Page", pageOf(server, task));
  if (task.prompt.trim() !== task.title) fact("Prompt", shorten(task.prompt.trim(), MAX_PROMPT));
  if (task.attempts > 1) await printAttempts(server, task);
  if (result?.commit) await printFiles(server, task, result.diff.files);
  printOutcome(task);
}

export function pageOf({ url }: Server, { id }: Task): string {
  return `${url}/tasks/${id}`;
}

export function printTitle(task: Task): void {
  print(styled("gray", shortId(task)), "  ", styled("bold", oneLine(task.title)));
}

/** Where the task stands, what came of it, and what the user can do next. */
export function printOutcome(task: Task): void {
  const { result, waitingFor, error, step } = task;
  fact("Status", statusWord(task.status), step && !task.endedAt ? `: ${step}` : "");
  if (error) fact("Cause", error);
  if (result?.commit) {
    fact("Changes", `${count(result.diff.files, "file")}, ${diffWords(result.diff)}`);
    if (hasVerdict(task)) printProof(result.proof);
    if (result.branch) fact("Branch", result.branch);
    if (result.pullRequestUrl) fact("Pull request", `${result.pullRequestUrl} (${task.pullRequestState})`);
  }
  for (const warning of result?.proof.warnings ?? []) fact("Warning", warning);
  for (const { title, files } of task.conflicts) fact("Conflict", `${title}: ${files.join(", ")}`);
  if (result?.summary) fact("Agent says", result.summary.trim());
  if (waitingFor && waitingFor.message.trim() !== result?.summary.trim()) fact("Waiting", waitingFor.message);
  const next = nextCommands(task).map((command) => `drydock ${command.replace("ID", shortId(task))}`);
  if (next.length) fact("Next", next.join("\n"));
}

function nextCommands({ status, waitingFor, result, endedAt }: Task): string[] {
  const say = 'say ID "…"';
  if (!endedAt) return ["logs -f ID"];
  if (waitingFor?.code === "question") return [say];
  if (waitingFor) return waitingFor.code === "publish" ? ["diff ID", "publish ID"] : ["approve ID", say];
  if (status !== "completed") return ["logs ID", "retry ID"];
  return result?.commit ? ["diff ID", "checkout ID"] : [];
}

function printProof(proof: Proof): void {
  fact("Tests", verdictWord(proof.verdict), proof.summary && `. ${proof.summary}`);
  for (const [list, label] of [
    ["broke", "Broke"],
    ["fixed", "Fixed"],
  ] as const) {
    const names = proof[list].slice(0, MAX_TESTS).map(({ name }) => oneLine(name));
    if (names.length) fact(label, listed(names, proof.totals[list]));
  }
}

async function printAttempts(server: Server, { id }: Task): Promise<void> {
  const { items } = await server.call("listAttempts", { params: { id } });
  for (const { number, status, result, model, chosen } of items) {
    const tests = result?.commit ? [`, ${diffWords(result.diff)}, tests `, verdictWord(result.proof.verdict)] : [];
    fact(`Attempt ${number}`, statusWord(status), ...tests, model ? `, ${model}` : "", chosen ? " (chosen)" : "");
  }
}

async function printFiles(server: Server, { id }: Task, total: number): Promise<void> {
  const { items } = await server.call("listFiles", { params: { id }, query: { limit: MAX_FILES } });
  const lines = items.map((file) => {
    const name = file.oldPath ? `${file.oldPath} → ${file.path}` : file.path;
    return oneLine(`${name} (${file.change}, ${file.binary ? "binary" : diffWords(file)})`);
  });
  if (lines.length) fact("Files", listed(lines, total));
}

function listed(lines: string[], total: number): string {
  return [...lines, ...(total > lines.length ? [`and ${total - lines.length} more`] : [])].join("\n");
}

/** Further lines are indented, so that a model's words cannot pass for one of Drydock's facts. */
function fact(label: string, ...spans: Span[]): void {
  const indented = (text: string): string => plain(text).replace(/\n(?=[^\n])/g, `\n${" ".repeat(LABEL_WIDTH)}`);
  print(
    styled("gray", label.padEnd(LABEL_WIDTH)),
    ...spans.map((span) => (typeof span === "string" ? indented(span) : span)),
  );
}
