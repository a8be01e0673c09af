import { z } from "zod";
import { Failure, Wait } from "../../core/failure.ts";
import type { ToolResult, ToolSpec } from "../../protocol/agent.ts";
import type { ContextFile } from "../../protocol/events.ts";
import type { Call } from "../../protocol/tool-calls.ts";

export interface CallScope {
  /** The same if the call is run again after a restart, and unique within the task's conversation. */
  id: string;
  signal: AbortSignal;
  /** Whether a worker that died may have begun it. */
  mayHaveRun: boolean;
}

/** A tool that the worker answers, and not the sandbox. */
export interface WorkerTool {
  spec: ToolSpec;
  /** A `Failure` that it throws reaches the model as an error, so its message says what to try next. */
  run(input: unknown, scope: CallScope): Promise<ToolResult>;
  /** Whether this call may change the working files, so that a new sandbox has to run it again. */
  actsInSandbox?(input: unknown): boolean;
  /** What the task waits for, once the turn in which this call was accepted is over. */
  waitsFor?(input: unknown): Wait;
}

/** Something that an agent is given: a part of the system prompt, and the tools that go with it. */
export interface Capability {
  guidance?: string;
  tools?: WorkerTool[];
  /** For the task's page. */
  files?: ContextFile[];
  /** Text to add to a call's result. `isKnown` says whether the model's context holds a text already. */
  annotate?(call: Call, isKnown: (text: string) => boolean): Promise<string | undefined>;
  /** Comes before each model call, and before the agent ends. */
  beforeStep?(): Promise<void>;
  close?(): Promise<void>;
}

/** Ends a run before a call that a person has to allow. The call stays open, for the run that follows. */
export class NeedsPermission extends Wait {
  constructor(
    readonly callId: string,
    message: string,
  ) {
    super("permission", message);
  }
}

export function defineTool<Input>(
  name: string,
  description: string,
  schema: z.ZodType<Input>,
  run: (input: Input, scope: CallScope) => string | ToolResult | Promise<string | ToolResult>,
  waitsFor?: (input: Input) => Wait,
): WorkerTool {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(schema, { io: "input", override: dropSafeIntegerBounds });
  return {
    spec: { name, description, inputSchema },
    waitsFor: waitsFor && ((input) => waitsFor(schema.parse(input))),
    async run(input, scope) {
      const parsed = schema.safeParse(input);
      if (!parsed.success) throw refusal(`Mend the arguments and call it again.\n${z.prettifyError(parsed.error)}`);
      const result = await run(parsed.data, scope);
      return typeof result === "string" ? { output: result, isError: false } : result;
    },
  };
}

export function refusal(message: string): Failure {
  return new Failure("tool_refused", message);
}

/** They tell a model nothing, and it would read them in every request. */
function dropSafeIntegerBounds({ jsonSchema }: { jsonSchema: { minimum?: number; maximum?: number } }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
}
