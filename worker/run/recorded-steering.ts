import { nextTurn, readRecording } from "../../core/models/replay.ts";
import { addMessage } from "../../core/tasks/runs.ts";
import { providerOf, withoutProvider } from "../../protocol/connections.ts";
import type { Thread } from "./thread.ts";
import type { Capability } from "./tool.ts";

/** In a replay, says again what people said to the running task, at the same steps. */
export async function recordedSteering(model: string, thread: Thread): Promise<Capability> {
  if (providerOf(model) !== "replay") return {};
  const recording = await readRecording(withoutProvider(model));
  const { conversation } = thread;
  const { job } = conversation;
  return {
    async beforeStep() {
      const turn = nextTurn(recording, thread.context.request.messages);
      if (!turn?.steering) return;
      for (const [index, text] of turn.steering.entries()) {
        // Another attempt may have sent it, or this one before it was taken over.
        const requestKey = `replay ${job.run.taskId} ${turn.number} ${index}`;
        await job.change(async (change) => {
          if (!(await change.tx.message.count({ where: { requestKey } })))
            await addMessage(change, { text, requestKey });
        });
      }
      job.mayHaveMessages = true;
      await conversation.readMessages();
    },
  };
}
