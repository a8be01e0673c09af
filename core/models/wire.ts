import type { Core } from "../core.ts";
import { openModel } from "./providers.ts";
import type { Request } from "./reply.ts";

/** The JSON body that the provider gets for a request. Nothing is sent. */
export async function wireRequest(
  core: Core,
  name: string,
  { messages, tools }: Pick<Request, "messages" | "tools">,
): Promise<unknown> {
  let body: unknown = { messages, tools };
  const model = await openModel(await core.connections.requireModel(name), async (_url, init) => {
    body = JSON.parse(String(init?.body));
    throw new Error("Not sent.");
  });
  await Promise.allSettled([model.api.doStream({ prompt: messages, tools, providerOptions: model.options })]);
  return body;
}
