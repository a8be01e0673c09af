import type { Core } from "../core.ts";
import { Failure } from "../failure.ts";
import { wireRequest } from "../models/wire.ts";
import { readHistory } from "../tasks/history.ts";
import { Context } from "./context.ts";
import { readTranscript } from "./entries.ts";

/** The body that the provider got in one model call. It is made again from the transcript, by the same code. */
export async function requestOf(core: Core, taskId: string, seq: number): Promise<{ model: string; body: unknown }> {
  const { db } = core;
  const [event] = (await readHistory(db, taskId, { after: seq - 1, limit: 1 })).items;
  if (event?.type !== "model_call" || event.position === undefined)
    throw new Failure("not_found", `Event ${seq} of this task is no model call.`);

  const attempt = await db.attempt.findFirstOrThrow({
    where: { number: event.attempt ?? 1, run: { taskId, afterEvent: { lt: seq } } },
    orderBy: { runId: "desc" },
  });
  const entries = await readTranscript(db, attempt.id, event.position + 1);
  const reply = entries.pop();
  const { request } = Context.of(entries, reply?.thread);
  return { model: event.model, body: await wireRequest(core, event.model, { ...request, shape: event.shape }) };
}
