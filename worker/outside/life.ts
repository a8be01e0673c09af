import { randomBytes, randomUUID } from "node:crypto";
import { finished } from "node:stream/promises";
import { stripVTControlCharacters } from "node:util";
import { MINUTE_MS, orAbort, withDeadline } from "../../core/deadline.ts";
import { Failure } from "../../core/failure.ts";
import type { ToolResult } from "../../protocol/agent.ts";
import { PORT_ADDRESS } from "../../protocol/channel.ts";
import type { Call } from "../../protocol/tool-calls.ts";
import type { Channel } from "../sandbox/channel.ts";
import { servePort } from "../sandbox/ports.ts";
import type { Adapter } from "./adapters/adapter.ts";
import { type Asking, MAX_REQUEST_BYTES, ModelPort } from "./port.ts";
import { type Opening, openingIn, resultIn } from "./reading.ts";
import type { AgentRequest } from "./wires/wire.ts";

const START_DEADLINE_MS = 3 * MINUTE_MS;
const MAX_CONNECTIONS = 16;
const QUOTED_LENGTH = 1000;

export interface Launch {
  channel: Channel;
  adapter: Adapter;
  modelId: string;
  /** The names of the tools to take from it. */
  offered: string[];
  signal: AbortSignal;
}

export class AgentEnded extends Failure {}

/** One process of an outside agent. It believes that it talks to a model, and is handed one call at a time. */
export class Life {
  private readonly ended = new AbortController();
  private readonly port: ModelPort;
  private asking: Asking | undefined;

  constructor(private readonly launch: Launch) {
    this.port = new ModelPort(launch.adapter.wire);
  }

  /** Whether it waits for a call, and its history leaves room for the result. */
  get isFit(): boolean {
    return !this.ended.signal.aborted && this.asking?.isOpen === true && this.asking.bytes < MAX_REQUEST_BYTES / 4;
  }

  async begin(): Promise<Opening> {
    const { channel, adapter, modelId, offered, signal } = this.launch;
    const number = await channel.call("openPort", null, { signal });
    const cut = servePort(channel, number, this.port.server, MAX_CONNECTIONS);
    const prompt = `task-${randomUUID()}`;
    const program = channel.spawn(adapter.program({ url: `http://${PORT_ADDRESS}:${number}`, modelId }), signal);
    this.ended.signal.addEventListener("abort", () => {
      program.destroy();
      cut();
    });

    let stdout = "";
    program.end(prompt).on("data", (chunk: Buffer) => {
      stdout = (stdout + chunk).slice(-QUOTED_LENGTH);
    });
    finished(program).then(
      () => {
        const { exitCode, stderr = "" } = program.ending ?? {};
        const said = stripVTControlCharacters(`${stdout.trim()}\n${stderr.slice(-QUOTED_LENGTH)}`).trim();
        this.ended.abort(new AgentEnded("agent_ended", `${adapter.title} ended with exit code ${exitCode}.\n${said}`));
      },
      (error: unknown) => this.ended.abort(signal.aborted ? signal.reason : error),
    );

    const silent = (): Failure => new Failure("agent_stuck", `${adapter.title} did not start in time. Retry the task.`);
    return withDeadline(this.ended.signal, START_DEADLINE_MS, silent, (limit) =>
      this.hear((request) => openingIn(request, prompt, offered), limit),
    );
  }

  run(call: Call): Promise<ToolResult> {
    // Nine letters and digits, or OpenCode would rewrite it for Mistral's models.
    const id = randomBytes(5).toString("hex").slice(1);
    this.asking?.reply(id, call);
    return this.hear((request) => resultIn(request, id), this.ended.signal);
  }

  end(): void {
    this.ended.abort();
  }

  private async hear<Found>(read: (request: AgentRequest) => Found | undefined, signal: AbortSignal): Promise<Found> {
    const [found, asking] = await orAbort(this.port.next(read), signal);
    this.asking = asking;
    return found;
  }
}
