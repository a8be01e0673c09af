import { Failure, Wait } from "../../core/failure.ts";
import type { ToolCall } from "../../core/models/reply.ts";
import type { OpenCall } from "../../core/transcript/context.ts";
import { textOf, textOfOutput } from "../../core/transcript/entries.ts";
import type { ToolResult, ToolSpec } from "../../protocol/agent.ts";
import type { Call } from "../../protocol/tool-calls.ts";
import type { AgentContext } from "./agent.ts";
import type { Harness } from "./harness.ts";
import { Repeats } from "./repeats.ts";
import { NeedsPermission, type WorkerTool } from "./tool.ts";

const BROKEN =
  "The arguments were cut off or were not a JSON object, so the call was not run. Send it again, smaller if it was long.";

/** An open call, with the name and arguments by which rules and people know it. */
type Pending = OpenCall & Call;

/** Answers a thread's tool calls in order, each by the worker or by the sandbox. */
export class CallRunner {
  readonly specs: ToolSpec[];
  private readonly tools: Map<string, WorkerTool>;
  private readonly repeats = new Repeats();
  /** The call that was next when the last worker died. */
  private readonly cutShort: string | undefined;

  constructor(
    private readonly context: AgentContext,
    private readonly harness: Harness,
    private readonly signal: AbortSignal,
  ) {
    // An outside agent keeps its own tool of the same name.
    const tools = context.capabilities
      .flatMap(({ tools = [] }) => tools)
      .filter(({ spec }) => !harness.tools.some(({ name }) => name === spec.name));
    this.tools = new Map(tools.map((tool) => [tool.spec.name, tool]));
    this.specs = [...harness.tools, ...tools.map(({ spec }) => spec)];
    const {
      conversation,
      context: { openCalls },
    } = context.thread;
    this.cutShort = conversation.job.wasTakenOver ? openCalls[0]?.id : undefined;
  }

  /** Runs an answered call again for its effects, if it is of a tool that the worker answers. */
  redo({ toolName, input }: ToolCall, id: string): Promise<unknown> | undefined {
    const tool = this.tools.get(toolName);
    return tool && this.run(tool, input, id);
  }

  /** Gives each open call its result. Throws a `Wait` if the turn asked for a person. */
  async answerOpen(): Promise<void> {
    const { thread, rules } = this.context;
    const pending = thread.context.openCalls.map((open) => this.mend(open));
    const isForSandbox = (call: Pending): boolean =>
      !call.isBroken && !this.tools.has(call.call.toolName) && rules.allows(call);

    try {
      while (pending[0]) {
        // Neighbours go together, so that the sandbox can run those that only read at the same time.
        const end = pending.findIndex((call) => !isForSandbox(call));
        if (end === 0) await this.answerHere(pending.shift() as Pending);
        else await this.answerInSandbox(pending.splice(0, end < 0 ? pending.length : end));
      }
    } catch (error) {
      // A task waits for one thing at a time, and what the turn asked for earlier comes first.
      if (!(error instanceof NeedsPermission && this.waits().length)) throw error;
    }
    const [wait, ...others] = this.waits();
    if (wait) throw new Wait(wait.code, [wait, ...others].map(({ message }) => message).join("\n\n"));
    this.repeats.requireProgress();
  }

  private mend(open: OpenCall): Pending {
    const given = { name: open.call.toolName, input: open.call.input };
    return { ...open, ...(this.tools.has(given.name) ? given : this.harness.asOurs(given)) };
  }

  private async answerInSandbox(calls: Pending[]): Promise<void> {
    const { thread } = this.context;
    if (calls[0]) thread.announce(calls[0]);
    for await (const result of this.harness.run(calls.map(({ call }) => call))) {
      await this.resolve(calls.shift() as Pending, result, true);
      if (calls[0]) thread.announce(calls[0]);
    }
  }

  private async answerHere(call: Pending): Promise<void> {
    const { thread, rules } = this.context;
    const refusal = call.isBroken ? BROKEN : rules.refusalOf(call);
    const tool = this.tools.get(call.call.toolName);
    if (refusal || !tool) return this.resolve(call, { output: refusal ?? "", isError: true });

    thread.announce(call);
    const result = await this.run(tool, call.input, call.id);
    await this.resolve(call, result, tool.actsInSandbox?.(call.input) || undefined);
  }

  private run(tool: WorkerTool, input: unknown, id: string): Promise<ToolResult> {
    const { signal } = this;
    const { channel } = this.context;
    return tool.run(input, { id, signal, mayHaveRun: id === this.cutShort }).catch((error: unknown) => {
      if (signal.aborted || !channel.isOpen || error instanceof Wait || !(error instanceof Failure)) throw error;
      return { output: error.message, isError: true };
    });
  }

  private async resolve(call: Pending, result: ToolResult, ranInSandbox?: true): Promise<void> {
    const { thread, capabilities } = this.context;
    const notes = [this.repeats.note(call, result.output)];
    for (const capability of capabilities) notes.push(await capability.annotate?.(call, (text) => this.isKnown(text)));
    const output = [result.output, ...notes.filter(Boolean)].join("\n\n");
    thread.resolve(call, { ...result, output }, ranInSandbox);
  }

  /** What the last turn's accepted calls wait for, but for those of an earlier run, which have had their wait. */
  private waits(): Wait[] {
    const { conversation, context } = this.context.thread;
    const [reply, last] = context.items.slice(-2);
    if (!reply || last?.message.role !== "tool") return [];
    return conversation
      .answeredSince(Math.max(reply.position, conversation.inherited))
      .filter(({ result }) => result.output.type !== "error-text")
      .flatMap(({ call }) => this.tools.get(call.toolName)?.waitsFor?.(call.input) ?? []);
  }

  private isKnown(text: string): boolean {
    return this.context.thread.context.request.messages.some((message) => {
      if (message.role === "system") return message.content.includes(text);
      if (message.role !== "tool") return textOf(message.content).includes(text);
      return message.content.some((part) => part.type === "tool-result" && textOfOutput(part.output).includes(text));
    });
  }
}
