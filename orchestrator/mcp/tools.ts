import type { ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { pageQuery } from "../../protocol/api/operation.ts";
import { TaskParams } from "../../protocol/api.ts";
import { NewMessage, NewTask, Status } from "../../protocol/task.ts";
import { type Call, readDiff, readTranscript, waitForRest } from "./reading.ts";
import { detailOf, rowOf } from "./views.ts";

interface Tool<Input> {
  title: string;
  description: string;
  inputSchema: z.ZodType<Input>;
  annotations: ToolAnnotations;
  run(input: Input, call: Call): Promise<object | string>;
}

/** Clients and proxies commonly give up on a request after a minute. */
const MAX_WAIT_SECONDS = 50;

const READS = { readOnlyHint: true, openWorldHint: false };
/** It sets an agent going, who may push a branch and open a pull request. Nothing is overwritten. */
const STARTS = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: true };
/** Editors ask the user before such a call. It cannot be taken back. */
const DECIDES = { ...STARTS, destructiveHint: true };

const Id = z.strictObject({ id: TaskParams.shape.id.describe("The task's id, or its start.") });
const position = z.int().min(0).max(999_999_999);

function tool<Input>(definition: Tool<Input>): Tool<unknown> {
  return definition;
}

async function idOf({ api }: Call, prefix: string): Promise<string> {
  return (await api.call("resolveTask", { params: { prefix } })).id;
}

function action(
  name: "approveTask" | "publishTask" | "cancelTask" | "retryTask",
  about: Pick<Tool<unknown>, "title" | "description" | "annotations">,
): Tool<unknown> {
  return tool({
    ...about,
    inputSchema: Id,
    run: async ({ id }, call) =>
      detailOf(await call.api.call(name, { params: { id: await idOf(call, id) } }), call.url),
  });
}

export const TOOLS: Record<string, Tool<unknown>> = {
  create_task: tool({
    title: "Hand a task to Drydock",
    description:
      "Hand a coding task or a question to an agent, which works on its own clone and opens a tested pull request. " +
      "Take `repo` from the git remote, and say in `prompt` all that the agent needs. It returns at once.",
    inputSchema: NewTask.omit({ images: true }),
    annotations: STARTS,
    run: async (body, { api, url }) => detailOf(await api.call("createTask", { body }), url),
  }),
  list_tasks: tool({
    title: "List tasks",
    description: "List tasks, newest first. Pass `nextCursor` as `cursor` for older ones.",
    inputSchema: z.strictObject({
      status: z.array(Status).optional(),
      repo: NewTask.shape.repo.optional(),
      search: z.string().optional().describe("Words of the title or prompt."),
      ...pageQuery(20, 50).shape,
    }),
    annotations: READS,
    run: async ({ status, ...rest }, { api }) => {
      const { items, nextCursor } = await api.call("listTasks", {
        query: { ...rest, status: status?.join() || undefined },
      });
      return { items: items.map(rowOf), nextCursor };
    },
  }),
  get_task: tool({
    title: "Read a task",
    description: "Read a task's status, the agent's summary or answer, what the tests showed, and what to do next.",
    inputSchema: Id,
    annotations: READS,
    run: async ({ id }, call) => detailOf(await waitForRest(call, await idOf(call, id), 0), call.url),
  }),
  wait_for_task: tool({
    title: "Wait for a task",
    description:
      "As get_task, but first wait until the task ends or needs someone. If it is still at work, call again.",
    inputSchema: Id.extend({ seconds: z.int().min(1).max(MAX_WAIT_SECONDS).default(MAX_WAIT_SECONDS) }),
    annotations: READS,
    run: async ({ id, seconds }, call) => detailOf(await waitForRest(call, await idOf(call, id), seconds), call.url),
  }),
  get_diff: tool({
    title: "Read a task's changes",
    description:
      "Read a task's changes as a diff, some files at a time. To get them into a clone, run `drydock apply ID`.",
    inputSchema: Id.extend({ from: position.default(0).describe("The number of the first file, from 0.") }),
    annotations: READS,
    run: async ({ id, from }, call) => readDiff(call, await idOf(call, id), from),
  }),
  get_transcript: tool({
    title: "Read a task's transcript",
    description: "Read what the agent said and ran, with the end of each output. By default, the newest part.",
    inputSchema: Id.extend({
      after: position.optional().describe("Read on from this event's number. 0 is the start."),
    }),
    annotations: READS,
    run: async ({ id, after }, call) => readTranscript(call, await idOf(call, id), after),
  }),
  send_message: tool({
    title: "Follow up a task",
    description:
      "Steer a running task, answer its question, or ask for more on the same branch. " +
      "Once its pull request is closed, this starts a new task, whose id you get.",
    inputSchema: Id.extend(NewMessage.omit({ images: true }).shape),
    annotations: STARTS,
    run: async ({ id, ...body }, call) =>
      detailOf(await call.api.call("sendMessage", { params: { id: await idOf(call, id) }, body }), call.url),
  }),
  approve_task: action("approveTask", {
    title: "Approve what a task asks for",
    description: "Agree to the plan, permission or packages that a task is waiting for. Ask the user first.",
    annotations: DECIDES,
  }),
  publish_task: action("publishTask", {
    title: "Publish a held result",
    description: "Push a result that is waiting for review, and open its pull request. Ask the user first.",
    annotations: DECIDES,
  }),
  retry_task: action("retryTask", {
    title: "Retry a task",
    description: "Run a task's latest request again, or only its publishing if that is where it stopped.",
    annotations: STARTS,
  }),
  cancel_task: action("cancelTask", {
    title: "Cancel a task",
    description: "Stop a task. Its work so far is kept, and send_message goes on from there.",
    annotations: { ...DECIDES, idempotentHint: true, openWorldHint: false },
  }),
};
