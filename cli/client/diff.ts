import type { IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { drained, printJson, printLines, type Span, styled } from "./output.ts";
import { Server } from "./server.ts";

const LINE_STYLES = [
  [/^(diff --git|--- |\+\+\+ )/, "bold"],
  [/^@@/, "cyan"],
  [/^\+/, "green"],
  [/^-/, "red"],
] as const;

export async function diff(typed: string, { attempt, json }: { attempt?: number; json?: boolean }): Promise<void> {
  const server = new Server();
  const id = await server.idOf(typed);
  if (json) return printFiles(server, id, attempt);
  const patch = await server.download(id, "diff", attempt);
  if (process.stdout.isTTY) await printColoured(patch);
  else await pipeline(patch, process.stdout, { end: false });
}

async function printColoured(patch: IncomingMessage): Promise<void> {
  let unfinished = "";
  for await (const piece of patch.setEncoding("utf8")) {
    const [rest = "", ...others] = piece.split("\n");
    const lines: string[] = [unfinished + rest, ...others];
    unfinished = lines.pop() ?? "";
    printLines(lines.map((line) => [coloured(line)]));
    await drained(process.stdout);
  }
}

function coloured(line: string): Span {
  const [, style] = LINE_STYLES.find(([start]) => start.test(line)) ?? [];
  return style ? styled(style, line) : line;
}

async function printFiles(server: Server, id: string, attempt: number | undefined): Promise<void> {
  const patch = await buffer(await server.download(id, "diff", attempt));
  const files = [];
  let offset = 0;
  let cursor: string | undefined;
  do {
    const query = { attempt, cursor, limit: 1000 };
    const { items, nextCursor } = await server.call("listFiles", { params: { id }, query });
    for (const file of items) {
      files.push({ ...file, patch: patch.toString("utf8", offset, offset + file.patchBytes) });
      offset += file.patchBytes;
    }
    cursor = nextCursor ?? undefined;
  } while (cursor);
  printJson(files);
}
