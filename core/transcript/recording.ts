import type { Recording } from "../../protocol/recording.ts";
import type { Database } from "../database/client.ts";
import { Failure } from "../failure.ts";
import { latestAttempts, listAttempts } from "../tasks/attempts.ts";
import { callsIn, type Entry, readTranscript, textOf } from "./entries.ts";

/** Threads in which a model sums up another. A replay does without them. */
export const SUMMARY_THREAD = "summary-";

/** The model's part in a task, for the `replay` provider. It is that of the attempt whose result the task shows. */
export async function recordingOf(db: Database, taskId: string, number?: number): Promise<Recording> {
  const ranked = await listAttempts(db, taskId);
  const wanted = number ?? (ranked.find(({ chosen }) => chosen) ?? ranked[0])?.number;
  const attempt = (await latestAttempts(db, taskId)).find((candidate) => candidate.number === wanted);
  if (!attempt) throw new Failure("not_found", `The task has no attempt ${wanted}.`);

  const [entries, { task, mode, baseCommit }] = await Promise.all([
    readTranscript(db, attempt.id),
    db.run.findFirstOrThrow({
      where: { taskId },
      orderBy: { id: "asc" },
      include: { task: { include: { repository: true } } },
    }),
  ]);
  const conversations = conversationsIn(entries);
  if (!conversations.length) throw new Failure("not_found", "No model has been called for this task yet.");
  const messages = openingsIn(entries);
  return { task: { repo: task.repository.name, base: baseCommit, mode, agent: task.agent, messages }, conversations };
}

/** Messages that a run read together count as one. */
function openingsIn(entries: Entry[]): string[] {
  const runs: string[][] = [[]];
  for (const entry of entries) {
    if (entry.type === "reply" && runs.at(-1)?.length) runs.push([]);
    if (entry.type === "prompt" && entry.messageId && !entry.steers) runs.at(-1)?.push(textOf(entry.content));
  }
  return runs.filter((texts) => texts.length).map((texts) => texts.join("\n\n"));
}

function conversationsIn(entries: Entry[]): Recording["conversations"] {
  const threads = new Map<string | undefined, Recording["conversations"][number]>();
  const said: string[] = [];
  for (const entry of entries) {
    if (entry.thread?.startsWith(SUMMARY_THREAD)) continue;
    if (entry.type === "prompt" && !threads.has(entry.thread))
      threads.set(entry.thread, { prompt: textOf(entry.content), turns: [] });
    if (entry.type === "prompt" && entry.steers) said.push(textOf(entry.content));
    if (entry.type !== "reply") continue;
    const calls = callsIn(entry).map(({ toolName, input }) => ({ name: toolName, input: Object(input) }));
    // The model was asked for such a reply again. A replay would take it for the answer.
    if (entry.cutOff && !calls.length) continue;
    const steering = said.length ? said.splice(0) : undefined;
    threads.get(entry.thread)?.turns.push({ steering, text: textOf(entry.content), calls });
  }
  return [...threads.values()].filter(({ turns }) => turns.length);
}
