import { providerOf } from "../../protocol/connections.ts";
import type { Core } from "../core.ts";
import { openModel } from "./providers.ts";
import { callFor, type Prompt } from "./request.ts";

/** The JSON body that the provider gets for a prompt, made by the code that sends it. Nothing is sent. */
export async function wireRequest(core: Pick<Core, "connections">, name: string, prompt: Prompt): Promise<unknown> {
  if (providerOf(name) === "replay") return { messages: prompt.messages, tools: prompt.tools };
  const lineup = await core.connections.models();
  // A body depends on no key, and the model may have been removed since.
  const { baseUrl = "http://unused.invalid" } = lineup.complete(lineup.find(name));
  const endpoint = { model: name, baseUrl, apiKey: "unused", region: "unused" };

  let body: unknown;
  const { api } = await openModel(endpoint, async (_url, init) => {
    body = JSON.parse(String(init?.body));
    throw new Error("The request is only read.");
  });
  try {
    await api.doStream(callFor(endpoint, prompt));
  } catch (error) {
    if (body === undefined) throw error;
  }
  return body;
}
