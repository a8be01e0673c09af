import type { ModelConnection } from "../../protocol/connections.ts";
import { openModel } from "./providers.ts";
import { requestReply } from "./reply.ts";

/** Makes one short call, and throws a `Failure` that names the cause if the model does not answer. */
export async function checkModel(connection: ModelConnection): Promise<void> {
  const model = await openModel(connection);
  if (connection.model.startsWith("replay/")) return;
  await requestReply(model, {
    messages: [{ role: "user", content: [{ type: "text", text: "Reply with the one word OK." }] }],
    signal: AbortSignal.timeout(120_000),
    idleSeconds: 60,
  });
}
