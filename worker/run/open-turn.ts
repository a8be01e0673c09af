import type { LanguageModelV3ToolResultPart } from "@ai-sdk/provider";
import type { Reply, ToolCall } from "../../core/models/reply.ts";
import type { ToolResult } from "../../protocol/agent.ts";
import type { Journal } from "../jobs/journal.ts";
import { brokeProtocol } from "../sandbox/channel.ts";
import type { Conversation } from "./conversation.ts";
import type { WorkerTool } from "./worker-tools.ts";

const BROKEN =
  "The arguments were cut off or were not a JSON object, so the call was not run. Send it again, smaller if it was long.";
const INTERRUPTED = "The run was interrupted before this call finished. Check what it did before you go on.";

/** A model's reply whose tool calls are being answered. However it ends, each call gets exactly one result. */
export class OpenTurn {
  private readonly calls: ToolCall[];
  private readonly results: LanguageModelV3ToolResultPart[] = [];
  private readonly position: number;

  constructor(
    private readonly reply: Reply,
    private readonly conversation: Conversation,
    private readonly journal: Journal,
    private readonly tools: WorkerTool[],
  ) {
    this.calls = reply.content.filter((part) => part.type === "tool-call");
    this.position = conversation.messages.length;
    conversation.add({ role: "assistant", content: reply.content });
    this.advance();
  }

  /** The calls for the sandbox to run, in order. */
  get runnable(): ToolCall[] {
    return this.calls.filter((call) => !this.ownAnswer(call));
  }

  get pauses(): boolean {
    const pausing = this.calls.filter((call) =>
      this.tools.some(({ spec, pauses }) => pauses && spec.name === call.toolName),
    );
    return pausing.some((call) => this.ownAnswer(call)?.isError === false);
  }

  get isAnswered(): boolean {
    return this.results.length === this.calls.length;
  }

  answer({ output, isError }: ToolResult): void {
    const call = this.calls[this.results.length];
    if (!call) throw brokeProtocol("a result for no call");
    this.journal.event({ type: "tool_result", callId: this.callId(), output, isError });
    const { toolCallId, toolName } = call;
    this.results.push({
      type: "tool-result",
      toolCallId,
      toolName,
      output: { type: isError ? "error-text" : "text", value: output.toWellFormed() },
    });
    if (this.isAnswered) this.conversation.add({ role: "tool", content: this.results });
    else this.advance();
  }

  interrupt(): void {
    while (!this.isAnswered) this.answer({ output: INTERRUPTED, isError: true });
  }

  /** Announces the next call, which the sandbox is about to run unless the worker answers it. */
  private advance(): void {
    const call = this.calls[this.results.length];
    if (!call) return;
    this.journal.event({ type: "tool_call", callId: this.callId(), name: call.toolName, input: call.input });
    this.journal.step(describe(call));
    const own = this.ownAnswer(call);
    if (own) this.answer(own);
  }

  private ownAnswer(call: ToolCall): ToolResult | undefined {
    if (this.reply.brokenCalls.has(call)) return { output: BROKEN, isError: true };
    return this.tools.find(({ spec }) => spec.name === call.toolName)?.answer(call.input);
  }

  /** Some servers give every call the same id, so events have their own. */
  private callId(): string {
    return `${this.position}-${this.results.length}`;
  }
}

function describe({ toolName, input }: ToolCall): string {
  const { command, pattern, path } = input as Record<string, unknown>;
  const subject = [command, pattern, path].find((value) => typeof value === "string") ?? "";
  return toolName === "shell" ? `$ ${subject}` : `${toolName} ${subject}`;
}
