// Talking to an MCP server. The SDK is slow to load, so this file is imported only when a server is first used.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  type CallToolResult,
  CallToolResultSchema,
  ListToolsResultSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import type { McpAccess } from "../../protocol/api/knowledge.ts";
import { MIN_SECRET_LENGTH } from "../../protocol/environments.ts";
import { MINUTE_MS, orAbort, withDeadline } from "../deadline.ts";
import { messageOf } from "../failure.ts";
import { headline } from "../text.ts";

export const MAX_MESSAGE_BYTES = 10 << 20;
const MAX_TOOLS = 1000;
const MAX_PAGES = 50;
const START_SECONDS = 30;
const CALL_MS = 5 * MINUTE_MS;
/** A part of a URL that is this long may be a key. */
const KEY_LENGTH = 20;

export type { CallToolResult, Tool };

export interface McpConnection {
  tools: Tool[];
  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult>;
  /** False once the server has ended, or has forgotten the session. */
  isAlive(): boolean;
  close(): Promise<void>;
}

/** Uses plain requests, since the SDK's `listTools` would compile and run whatever schemas the server sends. */
export async function connect(transport: Transport, cancelled?: AbortSignal): Promise<McpConnection> {
  const client = new Client({ name: "drydock", version: "1" });
  const start = async (): Promise<Tool[]> => {
    await client.connect(transport);
    const tools: Tool[] = [];
    let cursor: string | undefined;
    let bytes = 0;
    for (let pages = 0; pages < MAX_PAGES && tools.length < MAX_TOOLS && bytes < MAX_MESSAGE_BYTES; pages++) {
      const page = await client.request({ method: "tools/list", params: { cursor } }, ListToolsResultSchema);
      tools.push(...page.tools.slice(0, MAX_TOOLS - tools.length));
      bytes += JSON.stringify(page).length;
      cursor = page.nextCursor;
      if (!cursor) break;
    }
    return tools.filter(({ name }) => /^[!-~]{1,128}$/.test(name));
  };
  const silent = (): Error => new Error(`It did not answer within ${START_SECONDS} s.`);
  try {
    return {
      tools: await withDeadline(cancelled, START_SECONDS * 1000, silent, (signal) => orAbort(start(), signal)),
      call: (name, input, parent) =>
        withDeadline(
          parent,
          CALL_MS,
          () => new Error("It did not answer in time."),
          (signal) =>
            client.request({ method: "tools/call", params: { name, arguments: input } }, CallToolResultSchema, {
              signal,
              timeout: 2 * CALL_MS,
            }),
        ),
      isAlive: () => client.transport !== undefined,
      close: () => client.close(),
    };
  } catch (error) {
    await client.close();
    throw error;
  }
}

/** Nothing that comes back, errors included, holds the credentials. The SDK follows no redirect to another origin. */
export async function connectRemote(access: McpAccess, signal?: AbortSignal): Promise<McpConnection> {
  const hide = hiderOf(access);
  const hideIn = <Value>(value: Value): Value =>
    JSON.parse(JSON.stringify(value), (_, part) => (typeof part === "string" ? hide(part) : part));
  let wasFlooded = false;
  const cutOff = (): void => {
    wasFlooded = true;
    void transport.close();
  };
  const explain = (error: unknown): never => {
    throw new Error(wasFlooded ? "Its answer was too large." : headline(hide(describe(error)), 500));
  };
  const transport: StreamableHTTPClientTransport = new StreamableHTTPClientTransport(new URL(access.url), {
    requestInit: { headers: headersOf(access) },
    fetch: async (url, init) => bounded(await fetch(url, init), cutOff),
  });
  const { tools, call, isAlive, close } = await connect(transport, signal).catch(explain);
  const failed = async (error: unknown): Promise<never> => {
    // A server that has forgotten the session answers with an HTTP error, and wants a new one.
    if (error instanceof StreamableHTTPError) await close();
    return explain(error);
  };
  return {
    tools: hideIn(tools),
    call: (...request) => call(...request).then(hideIn, failed),
    isAlive,
    close: async () => {
      await orAbort(transport.terminateSession(), AbortSignal.timeout(1000)).catch(() => {});
      await close();
    },
  };
}

function headersOf({ token, header }: McpAccess): Record<string, string> {
  if (!token) return {};
  const name = header || "authorization";
  // A token with a space in it brings its own scheme, as "Basic …" does.
  return { [name]: /^authorization$/i.test(name) && !token.includes(" ") ? `Bearer ${token}` : token };
}

function hiderOf({ url, token = "" }: McpAccess): (text: string) => string {
  const { pathname, searchParams } = new URL(url);
  const keys = [...searchParams].filter(([name]) => /key|token|secret|auth|pass/i.test(name)).map(([, value]) => value);
  const secrets = [
    ...[...token.split(" "), ...keys].filter(({ length }) => length >= MIN_SECRET_LENGTH),
    ...[...pathname.split("/"), ...searchParams.values()].filter(({ length }) => length >= KEY_LENGTH),
  ].flatMap((secret) => [secret, encodeURIComponent(secret)]);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);
}

function describe(error: unknown): string {
  if (error instanceof StreamableHTTPError && (error.code === 401 || error.code === 403)) {
    return `It refused the token, with HTTP ${error.code}.`;
  }
  const status = error instanceof StreamableHTTPError && Number(error.code) > 0 ? `HTTP ${error.code}: ` : "";
  // All that `fetch` itself says is "fetch failed".
  return status + messageOf(error instanceof TypeError && error.cause ? error.cause : error);
}

function bounded(response: Response, onExcess: () => void): Response {
  let bytes = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes <= MAX_MESSAGE_BYTES) return controller.enqueue(chunk);
      controller.terminate();
      onExcess();
    },
  });
  return response.body ? new Response(response.body.pipeThrough(limit), response) : response;
}
