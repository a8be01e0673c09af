import { text } from "node:stream/consumers";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { z } from "zod";
import type { Core } from "../core/core.ts";
import { Failure } from "../core/failure.ts";
import { version } from "../core/package.ts";
import { readArtifact } from "../core/tasks/artifacts.ts";
import { resultIdOf } from "../core/tasks/files.ts";
import { cancel, changeAs, sendMessage } from "../core/tasks/operations.ts";
import type { Actor } from "../core/tasks/repositories.ts";
import { submitTask } from "../core/tasks/submit.ts";
import { getTask, listTasks } from "../core/tasks/views.ts";
import { api, TaskParams } from "../protocol/api.ts";
import { NewMessage, NewTask } from "../protocol/task.ts";

const MAX_DIFF_BYTES = 100_000;

/** Each request gets a server of its own, so that any orchestrator can answer the next. */
export async function answerMcp(core: Core, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const server = createServer(core, request.actor);
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  reply.hijack().raw.on("close", () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request.raw, reply.raw, request.body);
}

function createServer(core: Core, actor: Actor): McpServer {
  const { db, log } = core;
  const server = new McpServer({ name: "drydock", version });
  const tool = <Input>(
    name: string,
    description: string,
    input: z.ZodType<Input>,
    run: (input: Input) => Promise<unknown>,
  ): void => {
    const annotations = { readOnlyHint: /^(get|list)_/.test(name) };
    server.registerTool(name, { description, inputSchema: input as z.ZodType, annotations }, async (given) => {
      const answer = await run(given as Input).catch((err: unknown) => {
        if (err instanceof Failure) throw err;
        log.error({ err }, "an MCP call failed unexpectedly");
        throw new Error("Drydock itself failed. The server's log has the details.");
      });
      return { content: [{ type: "text", text: typeof answer === "string" ? answer : JSON.stringify(answer) }] };
    });
  };

  tool(
    "create_task",
    "Hand a coding task to an agent, which works on its own clone and opens a tested pull request. Returns at once: follow it with get_task.",
    NewTask,
    async (task) => getTask(db, await submitTask(core, actor, task)),
  );
  tool("list_tasks", api.listTasks.summary, api.listTasks.query, (query) => listTasks(db, query));
  tool("get_task", api.getTask.summary, TaskParams, ({ id }) => getTask(db, id));
  tool("get_diff", `Read a task's result as a patch, up to ${MAX_DIFF_BYTES} bytes.`, TaskParams, async ({ id }) => {
    const resultId = await resultIdOf(db, id);
    if (!resultId) throw new Failure("not_found", "The task has no result yet.");
    const patch = await text(readArtifact(db, resultId, "patch", { offset: 0, length: MAX_DIFF_BYTES }));
    return Buffer.byteLength(patch) < MAX_DIFF_BYTES ? patch : `${patch}\n[The patch is cut here.]`;
  });
  tool("send_message", api.sendMessage.summary, TaskParams.extend(NewMessage.shape), async ({ id, prompt }) => {
    return getTask(db, await sendMessage(core, actor, id, prompt));
  });
  tool("cancel_task", api.cancelTask.summary, TaskParams, async ({ id }) => {
    await changeAs(core, actor, id, cancel);
    return getTask(db, id);
  });
  return server;
}
