// Calls of the sandbox's tools. The worker mends each one first, so that rules, people and the tool see the same call.
import { parsePatch } from "./patch.ts";

export const WORKSPACE = "/workspace";

export interface Call {
  name: string;
  input: unknown;
}

type Arguments = Record<string, unknown>;

const PATH = ["file_path", "file", "filename", "absolute_path", "target_file", "dir_path", "directory", "dir"];

/** What other agents call each tool and its arguments. Case, "_" and "-" do not count. */
const TOOLS: Record<string, { names: string[]; takes: Record<string, string[]> }> = {
  shell: {
    names: ["bash", "sh", "exec", "exec_command", "execute_bash", "run_command", "run_shell_command", "shell_command"],
    takes: {
      command: ["cmd", "script"],
      timeout_seconds: [],
      background: ["run_in_background", "is_background"],
      // These three are folded into the ones above.
      workdir: ["cwd", "working_directory", "directory", "dir_path"],
      timeout: [],
      timeout_ms: [],
    },
  },
  process: { names: [], takes: { id: ["pid", "process_id"], wait_seconds: ["wait"], stop: ["kill"] } },
  read: {
    names: ["read_file", "view", "view_file", "view_image", "open_file"],
    takes: { path: PATH, offset: ["start_line", "line_start"], limit: ["max_lines"] },
  },
  write: { names: ["write_file", "create_file"], takes: { path: PATH, content: ["contents", "text", "file_text"] } },
  edit: {
    names: ["edit_file", "str_replace", "replace"],
    takes: {
      path: PATH,
      old_text: ["old_string", "old_str", "old"],
      new_text: ["new_string", "new_str", "new"],
      replace_all: [],
    },
  },
  apply_patch: { names: ["patch"], takes: { patch: ["input", "patch_text", "diff"] } },
  search: {
    names: ["grep", "rg", "grep_search", "search_file_content"],
    takes: { pattern: ["query", "regex"], path: PATH, glob: ["include", "file_pattern"] },
  },
  glob: { names: ["find_files"], takes: { pattern: ["glob", "glob_pattern"], path: PATH } },
};

const NUMBERS = new Set(["timeout_seconds", "timeout", "timeout_ms", "id", "wait_seconds", "offset", "limit"]);
const FLAGS = new Set(["background", "stop", "replace_all"]);
/** These only say why a call is made. Any other unknown argument stays, and the tool refuses it. */
const REMARKS = new Set(["description", "explanation", "justification", "reason", "instruction"]);

/** Repairs slips that have only one reading. A call of any other tool comes back as it is. */
export function mendCall(call: Call): Call {
  const spoken = call.name.replace(/^functions\./, "");
  const [name, tool] = Object.entries(TOOLS).find(([own, { names }]) => isAmong(spoken, [own, ...names])) ?? [];
  if (!name || !tool) return call;
  if (typeof call.input !== "object" || !call.input || Array.isArray(call.input)) return { ...call, name };

  const given = new Map(Object.entries(call.input).filter(([key, value]) => value !== null && !REMARKS.has(key)));
  for (const [own, others] of Object.entries(tool.takes)) {
    const key = given.has(own) ? own : [...given.keys()].find((candidate) => isAmong(candidate, [own, ...others]));
    if (key === undefined) continue;
    const value = given.get(key);
    given.delete(key);
    given.set(own, mendValue(own, value));
  }
  const input = Object.fromEntries(given);
  return name === "shell" ? mendShell(input) : { name, input };
}

function isAmong(word: string, known: string[]): boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/[_-]/g, "");
  return known.map(plain).includes(plain(word));
}

function mendValue(key: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  if (NUMBERS.has(key) && /^\d{1,15}(\.\d+)?$/.test(value.trim())) return Number(value);
  if (FLAGS.has(key) && /^(true|false)$/i.test(value)) return value.toLowerCase() === "true";
  return value;
}

function mendShell({ command: given, workdir, timeout, timeout_ms, ...rest }: Arguments): Call {
  const script = Array.isArray(given) ? (joinWords(given) ?? given) : given;
  const elsewhere = typeof workdir === "string" && repositoryPath(workdir) !== ".";
  if (typeof script !== "string") return { name: "shell", input: { ...rest, ...(script ? { command: script } : {}) } };

  const patch = /^\s*apply_patch +<<-? ?(['"]?)(\w+)\1\n(.*)\n\2\s*$/s.exec(script)?.[3];
  if (patch !== undefined && !elsewhere) return { name: "apply_patch", input: { patch } };

  // Agents disagree on the unit of `timeout`. Nobody means more than half an hour.
  const ms = typeof timeout === "number" && timeout <= 1800 ? timeout * 1000 : (timeout ?? timeout_ms);
  const command = elsewhere ? `cd ${quote(workdir)} || exit\n${script}` : script;
  return { name: "shell", input: { command, ...(typeof ms === "number" && { timeout_seconds: ms / 1000 }), ...rest } };
}

/** The command line for a program and its arguments. With an operator among them, it is unclear what was meant. */
function joinWords(words: unknown[]): string | undefined {
  if (!words.every((word) => typeof word === "string")) return undefined;
  const [program = "", first = "", second] = words;
  if (words.length === 1) return program;
  if (words.length === 3 && /^(.*\/)?(ba|z)?sh$/.test(program) && /^-l?c$/.test(first)) return second;
  if (words.length === 2 && program === "apply_patch") return `apply_patch <<'END_OF_PATCH'\n${first}\nEND_OF_PATCH`;
  return words.some((word) => /^\d?[|&;<>]+\d?$/.test(word)) ? undefined : words.map(quote).join(" ");
}

function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The files and folders that a mended call names, as `repositoryPath` gives them. A command names none. */
export function pathsOf({ name, input }: Call): { path: string; writes: boolean }[] {
  const { path, patch }: Arguments = Object(input);
  const named = (paths: unknown[], writes: boolean) =>
    paths.filter((one) => typeof one === "string").map((one) => ({ path: repositoryPath(one), writes }));

  if (name === "read" || name === "write" || name === "edit") return named([path], name !== "read");
  if (name === "search" || name === "glob") return named([path ?? "."], false);
  if (name !== "apply_patch" || typeof patch !== "string") return [];
  try {
    const paths = parsePatch(patch).flatMap((file) => [file.path, file.kind === "update" && file.moveTo]);
    return named(paths, true);
  } catch {
    // The tool refuses it for the same reason.
    return [];
  }
}

/** One spelling for each place: from the repository's root, which is ".", or absolute if it lies outside. */
export function repositoryPath(path: string): string {
  const parts: string[] = [];
  for (const part of (path.startsWith("/") ? path : `${WORKSPACE}/${path}`).split("/")) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return `/${parts[0]}` === WORKSPACE ? parts.slice(1).join("/") || "." : `/${parts.join("/")}`;
}
