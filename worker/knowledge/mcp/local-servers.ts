import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { headline } from "../../../core/text.ts";
import type { ContextFile } from "../../../protocol/events.ts";
import type { Tree } from "../tree.ts";

const FILE = ".mcp.json";
const MAX_FILE_LENGTH = 64 << 10;
const MAX_SCRIPT_BYTES = 16 << 10;
const MAX_SERVERS = 20;

const Word = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const Entry = z.object({
  command: z.string().min(1),
  args: z.array(Word).default([]),
  env: z.record(z.string(), Word).default({}),
  cwd: z.string().default("."),
});
const Entries = z.record(z.string(), z.looseObject({}));
/** The second key is VS Code's. */
const Config = z.union([
  z.object({ mcpServers: Entries }).transform(({ mcpServers }) => mcpServers),
  z.object({ servers: Entries }).transform(({ servers }) => servers),
]);

export interface LocalServers {
  /** `script` starts the server, in bash. */
  usable: { name: string; script: string }[];
  skipped: ContextFile[];
}

export async function readLocalServers(tree: Tree): Promise<LocalServers> {
  const texts = await tree.read(tree.paths.filter((path) => path.toLowerCase() === FILE));
  const [text = ""] = texts.values();
  const found: LocalServers = { usable: [], skipped: [] };
  const skip = (name: string, detail: string): LocalServers => {
    found.skipped.push({ kind: "mcp", name, state: "skipped", detail: headline(detail, 300) });
    return found;
  };
  if (!text.trim()) return found;
  if (text.length > MAX_FILE_LENGTH) return skip(FILE, `It is larger than ${MAX_FILE_LENGTH >> 10} KB.`);
  const json = parseJson(text);
  if ("problem" in json) return skip(FILE, json.problem);
  const entries = Config.safeParse(json.value).data;
  if (!entries) return skip(FILE, 'It must hold "mcpServers", with an object for each server.');

  for (const [given, entry] of Object.entries(entries)) {
    const name = given.replace(/[^\p{L}\p{N}_-]/gu, "_").slice(0, 40) || "_";
    const { data, error } = Entry.safeParse(entry);
    const script = data ? scriptFor(data) : "";
    if (entry.disabled === true) skip(name, "It is disabled.");
    else if (entry.url) skip(name, "A repository cannot name a remote server. An admin can add it in Settings.");
    else if (error) skip(name, `Its "${error.issues[0]?.path.join(".")}" is wrong. ${error.issues[0]?.message}`);
    else if (Buffer.byteLength(script) > MAX_SCRIPT_BYTES) skip(name, "Its command and variables are too long.");
    else if (found.usable.some((other) => other.name === name)) skip(name, "Another server has this name.");
    else if (found.usable.length === MAX_SERVERS) skip(name, `Only ${MAX_SERVERS} servers are used.`);
    else found.usable.push({ name, script });
  }
  return found;
}

function parseJson(text: string): { value: unknown } | { problem: string } {
  const errors: ParseError[] = [];
  try {
    const value: unknown = parse(text, errors, { allowTrailingComma: true });
    const [error] = errors;
    const line = text.slice(0, error?.offset).split("\n").length;
    return error ? { problem: `It is not JSON: ${printParseErrorCode(error.error)} on line ${line}.` } : { value };
  } catch {
    return { problem: "It is nested too deeply." };
  }
}

function scriptFor({ command, args, env, cwd }: z.infer<typeof Entry>): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return `cd -- ${quote(cwd)} && exec env -- ${[...variables, command, ...args].map(quote).join(" ")}`;
}

/** One word for bash, in which only `${NAME}` and `${NAME:-default}` mean anything. So the variables are the sandbox's. */
function quote(word: string): string {
  const literal = (text: string): string => text.replace(/["$`\\]/g, "\\$&");
  const quoted = word.replace(/\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}|["$`\\]/g, (whole, name?: string, fallback = "") =>
    name ? `\${${name}:-"${literal(fallback)}"}` : literal(whole),
  );
  return `"${quoted}"`;
}
