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
  const messages = entries.flatMap((entry) =>
    entry.type === "prompt" && entry.messageId ? textOf(entry.content) : [],
  );
  return { task: { repo: task.repository.name, base: baseCommit, mode, agent: task.agent, messages }, conversations };
}

function conversationsIn(entries: Entry[]): Recording["conversations"] {
  const threads = new Map<string | undefined, Recording["conversations"][number]>();
  for (const entry of entries) {
    if (entry.thread?.startsWith(SUMMARY_THREAD)) continue;
    if (entry.type === "prompt" && !threads.has(entry.thread))
      threads.set(entry.thread, { prompt: textOf(entry.content), turns: [] });
    if (entry.type !== "reply") continue;
    const calls = callsIn(entry).map(({ toolName, input }) => ({ name: toolName, input: Object(input) }));
    // The model was asked for such a reply again. A replay would take it for the answer.
    if (entry.cutOff && !calls.length) continue;
    threads.get(entry.thread)?.turns.push({ text: textOf(entry.content), calls });
  }
  return [...threads.values()].filter(({ turns }) => turns.length);
}
