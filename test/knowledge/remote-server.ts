import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";
import { serve } from "../support/loopback.ts";

/** A ticket tracker on the official SDK, with many tools and a token. */
export async function startTracker() {
  const token = "made-up-tracker-token";
  const called: string[] = [];
  const requests: string[] = [];
  const server = await serve(async (request, response) => {
    requests.push(request.url);
    if (request.headers.authorization !== `Bearer ${token}`) return void response.writeHead(401).end();
    const mcp = new McpServer({ name: "tracker", version: "1" });
    const add = (
      name: string,
      description: string,
      readOnlyHint: boolean,
      answer: (id: number) => string | Promise<string>,
    ) =>
      mcp.registerTool(
        name,
        { description, inputSchema: { id: z.number() }, annotations: { readOnlyHint } },
        async ({ id }) => {
          called.push(name);
          return { content: [{ type: "text", text: await answer(id) }] };
        },
      );
    add("get_ticket", "Reads a ticket.", true, (id) => `Ticket ${id}, read with ${request.headers.authorization}`);
    add("delete_ticket", "Deletes a ticket.", false, () => "Gone.");
    add("deploy", "Never answers.", false, () => new Promise(() => {}));
    add("export_all", "Dumps everything.", true, (megabytes) => "x".repeat(megabytes << 20));
    for (let n = 0; n < 60; n++) add(`report_${n}`, "Shows a chart.", true, () => "");
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await mcp.connect(transport);
    await transport.handleRequest(request, response);
  });
  return { ...server, url: `${server.url}/mcp`, token, called, requests };
}
