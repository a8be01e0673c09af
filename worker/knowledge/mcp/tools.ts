// Two tools stand for all the servers' tools, so the prompt stays short and the same however many there are.
import { z } from "zod";
import { orAbort } from "../../../core/deadline.ts";
import { messageOf } from "../../../core/failure.ts";
import type { CallToolResult, Tool } from "../../../core/knowledge/mcp-client.ts";
import { shorten } from "../../../core/text.ts";
import type { ToolResult } from "../../../protocol/agent.ts";
import { Image } from "../../../protocol/task.ts";
import type { Journal } from "../../jobs/journal.ts";
import { defineTool, refusal, type WorkerTool } from "../../run/tool.ts";
import { bestMatches, withinBytes } from "../ranking.ts";
import type { Server } from "./server.ts";

const SHOWN_IN_FULL = 5;
const MAX_NAMES_BYTES = 2000;
const MAX_OUTPUT_LENGTH = 30_000;

const CUT_SHORT =
  "The run was interrupted, so this call may or may not have taken effect. Find out which before you send it again.";

const Search = z.object({ query: z.string() });
const Arguments = z.record(z.string(), z.unknown());
/** Not every provider lets a model fill in an object of unknown shape, so JSON text is asked for. Either is taken. */
const Use = z.object({
  name: z.string(),
  arguments: z.unknown().meta({ type: "string" }).optional(),
});

export function serverTools(servers: Server[], journal: Journal): WorkerTool[] {
  const warned = new Set<Server>();
  const unavailable = (server: Server, error: unknown): string => {
    const text = `The MCP server ${server.name} could not be started or reached. ${shorten(messageOf(error), 1500)}`;
    if (!warned.has(server)) journal.notice("warning", text);
    warned.add(server);
    return `${text}\nGo on without it, and say so in your reply.`;
  };

  const names = servers.map(({ name }) => name).join(", ");
  const find = defineTool("find_tools", `Searches the tools of ${names}.`, Search, async ({ query }, { signal }) => {
    const problems: string[] = [];
    const listings = servers.map((server) =>
      server.tools().then(
        (tools) => tools.map((tool) => ({ ...tool, name: `${server.name}.${tool.name}` })),
        (error: unknown) => void problems.push(unavailable(server, error)),
      ),
    );
    const all = (await orAbort(Promise.all(listings), signal)).flatMap((tools) => tools ?? []);
    return {
      output: shorten([...problems, ...report(query, all)].join("\n\n"), 3 * MAX_OUTPUT_LENGTH),
      isError: !all.length,
    };
  });

  const serverOf = (name = ""): Server | undefined => servers.find((one) => name.startsWith(`${one.name}.`));
  const use = defineTool(
    "use_tool",
    "Calls a found tool, with JSON.",
    Use,
    async ({ name, arguments: given }, { signal, mayHaveRun }) => {
      const server = serverOf(name);
      const tools = await orAbort(server?.tools() ?? Promise.resolve([]), signal).catch((error: unknown) => {
        throw server && !signal.aborted ? refusal(unavailable(server, error)) : error;
      });
      const tool = tools.find((one) => `${server?.name}.${one.name}` === name);
      if (!server || !tool)
        throw refusal("There is no such tool. Give a whole name as find_tools shows it: server.tool.");
      if (server.place === "remote" && !tool.annotations?.readOnlyHint) {
        if (mayHaveRun) throw refusal(CUT_SHORT);
        // Its effect outlives this worker, so whoever takes over must find the call in the transcript.
        await journal.flush();
        signal.throwIfAborted();
      }
      const result = await server.call(tool.name, argumentsIn(given), signal).catch((error: unknown) => {
        signal.throwIfAborted();
        throw refusal(`The call failed. Check its arguments, or go on without it.\n${shorten(messageOf(error), 2000)}`);
      });
      return resultOf(result);
    },
  );
  return [find, { ...use, actsInSandbox: (input) => serverOf(Use.safeParse(input).data?.name)?.place === "sandbox" }];
}

function argumentsIn(given: unknown): Record<string, unknown> {
  try {
    return Arguments.parse(typeof given === "string" ? JSON.parse(given || "{}") : (given ?? {}));
  } catch {
    throw refusal("Give arguments as a JSON object, by the schema that find_tools shows.");
  }
}

function report(query: string, all: Tool[]): string[] {
  const exact = all.filter(({ name }) => name === query.trim());
  const matches = exact.length
    ? exact
    : bestMatches(query, all, ({ name, description = "" }) => `${name} ${description.slice(0, 2000)}`);
  const shown = (matches.length || all.length > SHOWN_IN_FULL ? matches : all).slice(0, SHOWN_IN_FULL);
  const others = [...new Set([...matches, ...all])].filter((tool) => !shown.includes(tool)).map(({ name }) => name);
  const named = withinBytes(others, MAX_NAMES_BYTES);
  const rest = named.length < others.length ? `, and ${others.length - named.length} more` : "";
  return [
    ...shown.map(
      ({ name, description = "", inputSchema: { $schema: _, ...schema } }) =>
        `# ${name}\n${shorten(description, 2000)}\nArguments: ${shorten(JSON.stringify(schema), 10_000)}`,
    ),
    ...(others.length && !exact.length ? [`Search for a name to see its arguments: ${named.join(", ")}${rest}`] : []),
    ...(all.length ? [] : ["No tool is available."]),
  ];
}

/** Links are passed on as text, and never fetched. */
function resultOf({ content, structuredContent, isError = false }: CallToolResult): ToolResult {
  let image: ToolResult["image"];
  const texts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return `${part.name}: ${part.uri}`;
    if (part.type === "resource" && "text" in part.resource) return part.resource.text;
    if (part.type !== "image" || image) return `[${part.type} left out]`;
    image = Image.safeParse({ mediaType: part.mimeType, data: part.data }).data;
    return image ? "[image]" : "[image left out]";
  });
  const whole = texts.join("\n") || (structuredContent ? JSON.stringify(structuredContent) : "(no output)");
  const cut = whole.length > MAX_OUTPUT_LENGTH ? `\n[Cut from ${whole.length} characters. Ask for less at once.]` : "";
  return { output: shorten(whole, MAX_OUTPUT_LENGTH) + cut, isError, ...(image && { image }) };
}
