import { Server } from "./server.ts";
import { report, type WaitOptions } from "./wait.ts";

export type Action = "cancel" | "retry" | "approve" | "publish";

export async function act(action: Action, id: string, options: WaitOptions): Promise<void> {
  const server = new Server();
  const params = { id: await server.idOf(id) };
  await report(server, await server.call(`${action}Task`, { params }), options);
}
