import type { CallToolResult, McpConnection, Tool } from "../../../core/knowledge/mcp-client.ts";

/** An MCP server as one agent run sees it. It is connected on first use, and again after a failure. */
export class Server {
  private latest: Promise<McpConnection> | undefined;
  private readonly closing = new AbortController();

  constructor(
    readonly name: string,
    readonly place: "sandbox" | "remote",
    private readonly connect: (signal: AbortSignal) => Promise<McpConnection>,
    private readonly permitted: (tools: Tool[]) => Promise<Tool[]> | Tool[] = (tools) => tools,
  ) {}

  async tools(): Promise<Tool[]> {
    return this.permitted((await this.connected()).tools);
  }

  async call(tool: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    return (await this.connected()).call(tool, input, signal);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await (await this.latest?.catch(() => undefined))?.close();
  }

  private connected(): Promise<McpConnection> {
    const afresh = (): Promise<McpConnection> => {
      this.closing.signal.throwIfAborted();
      return this.connect(this.closing.signal);
    };
    this.latest = this.latest?.then((known) => (known.isAlive() ? known : afresh()), afresh) ?? afresh();
    return this.latest;
  }
}
