import { ReadBuffer, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { messageOf } from "../../../core/failure.ts";
import { connect, MAX_MESSAGE_BYTES, type McpConnection } from "../../../core/knowledge/mcp-client.ts";
import type { Channel } from "../../sandbox/channel.ts";
import type { RunningProgram } from "../../sandbox/program.ts";

/** Each line costs the worker time, which all tasks share. */
const MAX_LINES = 20_000;

/** Starts a server in the sandbox, as the user. It has no more network or secrets than any command there. */
export async function connectLocal(channel: Channel, script: string, signal: AbortSignal): Promise<McpConnection> {
  const program = channel.spawn({ argv: ["bash", "-c", script] });
  const explain = (error: unknown): never => {
    const { ending, errored } = program;
    if (!ending) throw new Error(messageOf(errored ?? error));
    throw new Error(`It ended with exit code ${ending.exitCode}. ${ending.stderr.trim().slice(-1000)}`);
  };
  const connection = await connect(new ProgramTransport(program), signal).catch(explain);
  return { ...connection, call: (...request) => connection.call(...request).catch(explain) };
}

/** MCP's stdio transport, for a program that the worker did not start itself and does not trust. */
class ProgramTransport implements Transport {
  onmessage: Transport["onmessage"];
  onclose: Transport["onclose"];
  private lines = 0;
  private readonly unread = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });

  constructor(private readonly program: RunningProgram) {}

  async start(): Promise<void> {
    this.program.on("data", (chunk: Buffer) => this.receive(chunk)).on("close", () => this.onclose?.());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.program.writableLength > MAX_MESSAGE_BYTES) this.program.destroy(new Error("It does not read its input."));
    if (this.program.writable) this.program.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.program.destroy();
  }

  private receive(chunk: Buffer): void {
    try {
      this.unread.append(chunk);
    } catch {
      this.program.destroy(new Error("Its answer was too large."));
    }
    for (let message = this.next(); message !== null; message = this.next()) {
      if (++this.lines > MAX_LINES) return void this.program.destroy(new Error("It prints too much."));
      if (message) this.onmessage?.(message);
    }
  }

  /** Undefined for a line that is no message, since servers do log to stdout by mistake. Null once all are read. */
  private next(): JSONRPCMessage | undefined | null {
    try {
      return this.unread.readMessage();
    } catch {
      return undefined;
    }
  }
}
