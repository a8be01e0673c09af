// The one model that every side talks to. It takes no time to think.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { type ChatRequest, sendAnswer, textOf } from "../support/chat-completions.ts";
import { temporaryFolder } from "../support/folders.ts";
import { now } from "./machine.ts";
import { Script, type ScriptOptions } from "./script.ts";

const FINAL_ANSWER = "I have counted.";

/** The arguments of each side's shell tool, by its name. */
const SHELL_TOOLS: Record<string, (command: string) => object> = {
  shell: (command) => ({ command }),
  exec_command: (cmd) => ({ cmd }),
  bash: (command) => ({ command, description: "Count" }),
};

interface Call {
  id: string;
  name: string;
  arguments: string;
}

/** A request, whatever its wire format. Without a call, `answer` gives the final answer. */
interface Exchange {
  tools: string[];
  lastOutput: string;
  answer(response: ServerResponse, call?: Call): void;
}

const FORMATS: Record<string, (body: string) => Exchange> = {
  "/v1/chat/completions": chatCompletions,
  "/v1/responses": responses,
};

export type Model = Awaited<ReturnType<typeof startModel>>;

export async function startModel() {
  const scripts = new Map<string | undefined, Script>();

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const arrived = now();
    const read = FORMATS[request.url ?? ""];
    if (!read) return void response.writeHead(404).end();
    const body = await text(request);
    const { tools, lastOutput, answer } = read(body);
    const script = scripts.get(Script.ID.exec(body)?.[0]);
    const shell = Object.entries(SHELL_TOOLS).find(([name]) => tools.includes(name));
    // A request with no shell is not a step: it asks for a title or a summary.
    if (!script || !shell) return answer(response);

    const command = await script.next(arrived, lastOutput);
    if (!command) return answer(response);
    const [name, argumentsFor] = shell;
    answer(response, { id: `call_${script.steps.length}`, name, arguments: JSON.stringify(argumentsFor(command)) });
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    handle(request, response).catch((error) => response.writeHead(400).end(String(error)));
  });
  const socket = join(temporaryFolder("model"), "model.sock");
  await once(server.listen(socket), "listening");

  return {
    socket,
    script(endsWithCommit: boolean, options?: ScriptOptions): Script {
      const script = new Script(endsWithCommit, options);
      scripts.set(script.id, script);
      return script;
    },
    close: () => server.close().closeAllConnections(),
  };
}

function chatCompletions(body: string): Exchange {
  const request: ChatRequest = JSON.parse(body);
  const output = request.messages.findLast(({ role }) => role === "tool");
  return {
    tools: request.tools?.map((tool) => tool.function.name) ?? [],
    lastOutput: output ? textOf(output) : "",
    answer(response, call) {
      if (!call) return sendAnswer(response, request, FINAL_ANSWER, []);
      const { id, ...invocation } = call;
      sendAnswer(response, request, "", [{ id, type: "function", function: invocation }]);
    },
  };
}

function responses(body: string): Exchange {
  const request: { tools?: { name: string }[]; input: { output?: string }[] } = JSON.parse(body);
  return {
    tools: request.tools?.map(({ name }) => name) ?? [],
    lastOutput: request.input.findLast(({ output }) => output)?.output ?? "",
    answer(response, call) {
      const id = `resp_${randomUUID()}`;
      const item = call
        ? { type: "function_call", call_id: call.id, name: call.name, arguments: call.arguments }
        : { type: "message", role: "assistant", content: [{ type: "output_text", text: FINAL_ANSWER }] };
      const tokens = Math.ceil(body.length / 4);
      const usage = { input_tokens: tokens, output_tokens: 1, total_tokens: tokens + 1 };
      const events = [
        { type: "response.created", response: { id } },
        { type: "response.output_item.done", output_index: 0, item },
        { type: "response.completed", response: { id, usage } },
      ];
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
    },
  };
}
