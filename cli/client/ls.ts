import { shorten } from "../../core/text.ts";
import type { Task } from "../../protocol/task.ts";
import { oneLine, print, printJson, type Span, styled, tell } from "./output.ts";
import { repositoryNamed, Server } from "./server.ts";
import { costWord, diffWords, hasVerdict, shortId, statusWord, timeBetween, verdictWord } from "./words.ts";

export interface ListOptions {
  status?: string;
  repo?: string;
  mine?: boolean;
  archived?: boolean;
  limit: number;
  json?: boolean;
}

const PAGE_SIZE = 200;
const MAX_REPO_WIDTH = 28;
const MIN_TITLE_WIDTH = 30;

const COLUMNS: Record<string, (task: Task) => Span> = {
  ID: shortId,
  STATUS: ({ status }) => statusWord(status),
  TESTS: (task) => (task.result && hasVerdict(task) ? verdictWord(task.result.proof.verdict) : ""),
  DIFF: ({ result }) => (result?.commit ? diffWords(result.diff) : ""),
  COST: costWord,
  AGE: ({ createdAt }) => timeBetween(createdAt),
  // The end of a URL or path is what tells repositories apart.
  REPOSITORY: ({ repo }) => (repo.length > MAX_REPO_WIDTH ? `…${repo.slice(1 - MAX_REPO_WIDTH)}` : repo),
  TITLE: ({ title }) => oneLine(title),
};

export async function ls(words: string[], { limit, json, status, repo, mine, archived }: ListOptions): Promise<void> {
  const server = new Server();
  const filter = {
    status: status?.toLowerCase().replaceAll(" ", ""),
    repo: repo && repositoryNamed(repo),
    search: words.join(" ") || undefined,
    mine: mine ? "true" : undefined,
    archived: archived ? "true" : "false",
  } as const;
  const tasks: Task[] = [];
  let cursor: string | undefined;
  do {
    const query = { ...filter, cursor, limit: Math.min(PAGE_SIZE, limit - tasks.length) };
    const { items, nextCursor } = await server.call("listTasks", { query });
    tasks.push(...items);
    cursor = nextCursor ?? undefined;
  } while (cursor && tasks.length < limit);

  if (json) return printJson(tasks);
  if (!tasks.length) return tell('No tasks found. In a clone, `drydock run "what to do"` starts one.');
  printTable(tasks);
  if (cursor) tell(styled("gray", "There are older ones. --limit shows more."));
}

export function printTable(tasks: Task[]): void {
  const header = Object.keys(COLUMNS).map((name) => styled("gray", name));
  const rows = [header, ...tasks.map((task) => Object.values(COLUMNS).map((cell) => cell(task)))];
  const textOf = (span: Span = ""): string => (typeof span === "string" ? span : span.text);
  const widths = header
    .slice(0, -1)
    .map((_, at) => rows.reduce((most, row) => Math.max(most, textOf(row[at]).length), 0) + 2);
  const room = widths.reduce((left, width) => left - width, process.stdout.columns || Number.POSITIVE_INFINITY);
  for (const row of rows) {
    const padded = widths.flatMap((width, at) => [row[at] ?? "", " ".repeat(width - textOf(row[at]).length)]);
    const title = row.at(-1) ?? "";
    print(...padded, typeof title === "string" ? shorten(title, Math.max(room, MIN_TITLE_WIDTH)) : title);
  }
}
