// A real gateway on a real database. Its models are aimock, behind a front that keeps each request as it was sent.
import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { type FixtureResponse, LLMock } from "@copilotkit/aimock";
import { afterAll, inject } from "vitest";
import { readConfig } from "../../core/config.ts";
import { openCore } from "../../core/core.ts";
import { Lineup } from "../../core/models/lineup.ts";
import type { Message } from "../../core/models/reply.ts";
import { Gateway, type Question } from "../../worker/models/gateway.ts";
import { type HttpError, sendError } from "../support/chat-completions.ts";
import { removeFolder, temporaryFolder } from "../support/folders.ts";
import { serve } from "../support/loopback.ts";
import { createDatabase } from "../support/services.ts";

/** What aimock is to say, an HTTP error, or anything else. `relay` gives aimock's bytes for a reply. */
export type Answer =
  | FixtureResponse
  | HttpError
  | ((response: ServerResponse, relay: (reply: FixtureResponse) => Promise<Buffer>) => unknown);

export const hello = { content: "Hello" };
export const user = (words: string): Message => ({ role: "user", content: [{ type: "text", text: words }] });
export const OPENING: Message[] = [{ role: "system", content: "Be brief." }, user("Hi")];
export const TOOLS: Question["tools"] = [
  { type: "function", name: "shell", inputSchema: { type: "object", properties: { command: { type: "string" } } } },
];

/** A reply and its calls' results, as they come back from the database. */
export function turnOf(content, output: (index: number) => object = (n) => ({ type: "text", value: `output ${n}` })) {
  const results = content
    .filter(({ type }) => type === "tool-call")
    .map(({ toolCallId, toolName }, index) => ({
      role: "tool",
      content: [{ type: "tool-result", toolCallId, toolName, output: output(index) }],
    }));
  return JSON.parse(JSON.stringify([{ role: "assistant", content }, ...results])) as Message[];
}

const BASES = {
  google: "/v1beta",
  bedrock: "",
  azure: "/openai/v1",
  vertex: "/v1/projects/p/locations/global/publishers/google",
};

export async function startStage() {
  const mock = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 8 });
  await mock.start();
  const servers = new Map<string, { answers: Answer[]; requests: unknown[] }>();

  const front = await serve(async (request, response) => {
    const [, id, ...rest] = request.url.split("/");
    const { answers, requests } = servers.get(id);
    const [path, body] = [`/${rest.join("/")}`, await text(request)];
    const answer = answers[Math.min(requests.length, answers.length - 1)];
    requests.push({ path, headers: request.headers, text: body, body: JSON.parse(body) });

    async function relay(reply: FixtureResponse): Promise<Buffer> {
      const context = randomUUID();
      mock.addFixture({ match: { context }, response: reply });
      // aimock has no address for Claude on Vertex, which speaks Anthropic's format with the model left out.
      const isClaude = path.endsWith(":streamRawPredict");
      const relayed = await fetch(mock.url + (isClaude ? "/v1/messages" : path), {
        method: "POST",
        headers: { "content-type": "application/json", "x-aimock-context": context },
        body: isClaude ? JSON.stringify({ ...JSON.parse(body), model: "claude" }) : body,
      });
      response.writeHead(relayed.status, { "content-type": relayed.headers.get("content-type") });
      return Buffer.from(await relayed.arrayBuffer());
    }

    if (typeof answer === "function") await answer(response, relay);
    else if ("status" in answer) sendError(response, answer as HttpError);
    else response.end(await relay(answer));
  });

  const database = await createDatabase(inject("databaseUrl"));
  const dataDir = temporaryFolder("data");
  const openWorker = () => openCore(readConfig({ DRYDOCK_DATA_DIR: dataDir }), database.url);
  const core = await openWorker();
  afterAll(async () => {
    await Promise.all([core.close(), front.close(), mock.stop()]);
    await database.drop();
    removeFolder(dataDir);
  });

  /** A model at an address of its own, which gives `answers` in order and then repeats the last. */
  function server(model: string, answers: Answer[], variables: Record<string, string> = {}) {
    const [id, requests] = [randomUUID(), []];
    servers.set(id, { answers, requests });
    const baseUrl = `${front.url}/${id}${BASES[model.split("/")[0]] ?? "/v1"}`;
    const all = { "": model, _BASE_URL: baseUrl, _API_KEY: "sk-test", _REGION: "us-east-1", ...variables };
    return { requests, baseUrl, variables: all };
  }

  async function gatewayTo(chain: { variables: object }[], env = {}, { worker = core, task = {} } = {}) {
    const variables = chain.flatMap((model, index) =>
      Object.entries(model.variables).map(([name, value]) => [
        `DRYDOCK_MODEL${index ? `_${index + 1}` : ""}${name}`,
        value,
      ]),
    );
    const config = readConfig({ ...Object.fromEntries(variables), ...env });
    const own = { ...worker, config, connections: { models: async () => new Lineup(config) } } as never;
    const [events, steps, charges] = [[], [], []];
    const journal = {
      event: (event) => events.push(event),
      step: (step) => steps.push(step),
      charge: (charge) => charges.push(charge),
      hurryAfter() {},
    };
    const job = { journal, run: { task: { models: [], userId: "u", repositoryId: "r", ...task } } };
    const gateway = await Gateway.open(own, job as never);
    const question = (messages = OPENING, more: Partial<Question> = {}): Question => ({
      messages,
      tools: TOOLS,
      signal: new AbortController().signal,
      ...more,
    });
    return {
      core: own,
      gateway,
      steps,
      charges,
      question,
      ask: (messages?: Message[], more?: Partial<Question>) => gateway.ask(question(messages, more)),
      events: (type: string) => events.filter((event) => event.type === type),
    };
  }

  return { core, openWorker, server, gatewayTo };
}
