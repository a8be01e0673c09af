// A task's events, as lines to read.
import { count, shorten } from "../../core/text.ts";
import type { TaskEvent } from "../../protocol/events.ts";
import { oneLine, plain, type Span, styled } from "./output.ts";
import { diffWords, statusWord, verdictWord } from "./words.ts";

const OUTPUT_LINES = 8;
const MAX_CALL_LENGTH = 400;
const MAX_HELD_LENGTH = 4096;

type Piece = Extract<TaskEvent, { type: "text" | "log" }>;
type Line = Span[];

export class Transcript {
  /** For each attempt and thread, the piece of text or log whose last line has not ended yet. */
  private readonly unfinished = new Map<string, Piece>();

  constructor(private readonly options: { attempts: number; full?: boolean }) {}

  add(event: TaskEvent): Line[] {
    const source = `${event.attempt} ${"thread" in event ? event.thread : undefined}`;
    const held = this.unfinished.get(source);
    this.unfinished.delete(source);
    const before = held && held.type !== event.type ? this.linesOf(held) : [];
    if (event.type === "status") return [...before, ...this.end(), ...this.linesOf(event)];
    if (event.type !== "text" && event.type !== "log") return [...before, ...this.linesOf(event)];

    const text = (held?.type === event.type ? held.text : "") + event.text;
    const lineEnd = text.lastIndexOf("\n") + 1;
    const end = text.length - lineEnd > MAX_HELD_LENGTH ? text.length : lineEnd;
    if (end < text.length) this.unfinished.set(source, { ...event, text: text.slice(end) });
    return [...before, ...this.linesOf({ ...event, text: text.slice(0, end) })];
  }

  end(): Line[] {
    const held = [...this.unfinished.values()];
    this.unfinished.clear();
    return held.flatMap((piece) => this.linesOf(piece));
  }

  private linesOf(event: TaskEvent): Line[] {
    const attempt = this.options.attempts > 1 && event.attempt ? `[${event.attempt}] ` : "";
    const margin = styled("gray", attempt + ("thread" in event && event.thread ? "  ┊ " : ""));
    return describe(event, this.options.full).map((line) => [margin, ...line]);
  }
}

function describe(event: TaskEvent, full = false): Line[] {
  switch (event.type) {
    case "status":
      return [["• ", statusWord(event.status)], ...indent(event.error ?? "")];
    case "message":
      return split(event.text).map((line) => [styled("bold", `> ${line}`)]);
    case "text":
      return indent(event.text);
    case "log":
      return output(split(event.text));
    case "tool_call":
      return split(callWords(event, full)).map((line, at) => [styled("cyan", at ? `  ${line}` : line)]);
    case "tool_result": {
      const lines = split(event.output);
      const hidden = full ? 0 : Math.max(0, lines.length - OUTPUT_LINES);
      return output([...(hidden ? [`… ${count(hidden, "line")} before these`] : []), ...lines.slice(hidden)]);
    }
    case "notice":
      return remark(event.text, event.level === "warning");
    case "model_retry":
      return remark(`The model is asked again. ${event.reason}`, true);
    case "model_switch":
      return remark(`${event.to} takes over from ${event.from}. ${event.reason}`, true);
    case "refused_host":
      return remark(`${event.host} was refused. ${event.reason}`, true);
    case "compaction":
      return remark("Older steps were summarised, to fit the model's context.");
    case "result":
      return remark(`Stored ${event.commit.slice(0, 8)}: ${count(event.diff.files, "file")}, ${diffWords(event.diff)}`);
    case "proof":
      return [["• tests: ", verdictWord(event.proof.verdict)], ...indent(event.proof.summary)];
    case "published":
      return remark(`Published ${event.pullRequestUrl ?? event.branch}`);
    default:
      return [];
  }
}

export function callWords({ name, input }: Extract<TaskEvent, { type: "tool_call" }>, full = false): string {
  const { command, pattern, path } = Object(input);
  const subject = (full ? command : (command ?? pattern ?? path)) ?? JSON.stringify(input);
  const words = `${name === "shell" ? "$" : `→ ${name}`} ${typeof subject === "string" ? subject : ""}`;
  return full ? words : shorten(oneLine(words), MAX_CALL_LENGTH);
}

function split(text: string): string[] {
  return text ? plain(text).replace(/\n$/, "").split("\n") : [];
}

function indent(text: string): Line[] {
  return split(text).map((line) => [`  ${line}`]);
}

function output(lines: string[]): Line[] {
  return lines.map((line) => [styled("gray", `  │ ${line}`)]);
}

function remark(text: string, warns = false): Line[] {
  return split(text).map((line, at) => [styled(warns ? "yellow" : "gray", `${at ? " " : "•"} ${line}`)]);
}
