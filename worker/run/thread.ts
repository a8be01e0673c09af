import type { Reply } from "../../core/models/reply.ts";
import { Context } from "../../core/transcript/context.ts";
import { type CallResult, callsIn, type Entry, type Preamble, textOf } from "../../core/transcript/entries.ts";
import type { ToolResult } from "../../protocol/agent.ts";
import type { Call } from "../../protocol/tool-calls.ts";
import type { Conversation } from "./conversation.ts";

type Shown = Call & { id: string };

/** One model's part of a conversation: the main one, or a subagent's. */
export class Thread {
  readonly context: Context;
  private announced: string | undefined;

  constructor(
    readonly conversation: Conversation,
    readonly id: string | undefined,
  ) {
    this.context = Context.of(conversation.entries, id);
  }

  /** The model's closing words, if nothing has been said to it since. */
  get answer(): string | undefined {
    const last = this.context.items.at(-1)?.message;
    return last?.role === "assistant" && !this.context.openCalls.length ? textOf(last.content).trim() : undefined;
  }

  get lastReplyAt(): number | undefined {
    return this.context.items.findLast(({ message }) => message.role === "assistant")?.position;
  }

  get hasSubagentAtWork(): boolean {
    const [open] = this.context.openCalls;
    return open !== undefined && this.conversation.entries.some(({ thread }) => thread === open.id);
  }

  add(entry: Entry): void {
    this.context.apply(entry, this.conversation.append({ ...entry, thread: this.id }));
  }

  /** The same preamble as before adds nothing, so that providers' caches and signatures hold. */
  begin(system: string, tools: Preamble["tools"]): void {
    const { preamble } = this.context;
    if (JSON.stringify([system, tools]) !== JSON.stringify([preamble.system, preamble.tools]))
      this.add({ type: "preamble", system, tools });
  }

  tell(text: string): void {
    this.add({ type: "prompt", content: [{ type: "text", text }] });
  }

  hear(reply: Reply): void {
    const broken = callsIn(reply).flatMap((call, index) => (reply.brokenCalls.has(call) ? index : []));
    const cutOff = reply.cutOff || undefined;
    this.add({ type: "reply", content: reply.content, broken: broken.length ? broken : undefined, cutOff });
  }

  /** Shows people that the first open call is under way. */
  announce({ id, name, input }: Shown): void {
    if (this.announced === id) return;
    this.announced = id;
    const { journal } = this.conversation.job;
    journal.event({ type: "tool_call", callId: id, name, input, thread: this.id });
    journal.step(describe(name, input));
  }

  /** Gives the first open call its result. */
  resolve(open: Shown, result: ToolResult, ranInSandbox?: true): void {
    this.announce(open);
    const { output, isError } = result;
    this.conversation.job.journal.event({ type: "tool_result", callId: open.id, output, isError, thread: this.id });
    this.add({ type: "result", callId: open.id, output: outputOf(result), ranInSandbox });
  }

  /** Providers refuse a history in which a call has no result. */
  abandonCalls(why: string): void {
    for (const { id, call } of [...this.context.openCalls])
      this.resolve({ id, name: call.toolName, input: call.input }, { output: why, isError: true });
  }
}

function outputOf({ output, isError, image }: ToolResult): CallResult["output"] {
  const text = output.toWellFormed();
  if (!image || isError) return { type: isError ? "error-text" : "text", value: text };
  return {
    type: "content",
    value: [
      { type: "text", text },
      { type: "image-data", ...image },
    ],
  };
}

function describe(name: string, input: unknown): string {
  const { command, pattern, path, query, prompt } = Object(input) as Record<string, unknown>;
  const subject = [command, pattern, path, query, prompt].find((value) => typeof value === "string") ?? "";
  return name === "shell" ? `$ ${subject}` : `${name} ${subject}`;
}
