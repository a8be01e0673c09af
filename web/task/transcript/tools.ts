import {
  Activity,
  BookOpen,
  Bot,
  FilePen,
  FilePlus,
  FileText,
  FolderSearch,
  History,
  type LucideIcon,
  MessageSquareCode,
  MessageSquareReply,
  NotebookPen,
  PackagePlus,
  Plug,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import { type Edit, patchEdits, replacementEdit } from "./edits.ts";

export interface ToolView {
  icon: LucideIcon;
  label: string;
  subject?: string;
  /** What was asked, where the one line of the subject cannot hold it. */
  request?: string;
  edits?: Edit[];
}

/** Tools of which one argument says it all. */
const PLAIN = new Map<string, [icon: LucideIcon, label: string, argument: string]>([
  ["read", [FileText, "Read", "path"]],
  ["recall", [History, "Recall", "query"]],
  ["skill", [BookOpen, "Load skill", "name"]],
  ["find_tools", [Plug, "Find tools", "query"]],
  ["search_notes", [NotebookPen, "Search notes", "query"]],
]);

/** How to show a call. The model wrote its input, so that may have any shape: what does not fit is shown as JSON. */
export function describeCall(name: string, input: unknown): ToolView {
  const fields: Record<string, unknown> = Object(input);
  const view = describeKnown(name, fields);
  return view || { icon: Wrench, label: "Call", subject: name, request: JSON.stringify(input, null, 2) };
}

function describeKnown(name: string, fields: Record<string, unknown>): ToolView | "" | false | undefined {
  const texts = textsIn(fields);
  const { command, path, content, old_text, new_text, patch, pattern, glob, body, suggestion, prompt, text } = texts;
  const within = (...scope: unknown[]) => [pattern, scope.filter(Boolean).join(" ")].filter(Boolean).join(" in ");

  switch (name) {
    case "shell": {
      const label = fields.background ? "Start" : "Run";
      const request = /^.{0,30}$/.test(command ?? "") ? undefined : `$ ${command}`;
      return command && { icon: SquareTerminal, label, subject: command, request };
    }
    case "process":
      return { icon: Activity, label: fields.stop ? "Stop" : "Check on", subject: `process ${plain(fields.id)}` };
    case "write":
      if (!path || content === undefined) return;
      return { icon: FilePlus, label: "Write", subject: path, edits: [replacementEdit("", content)] };
    case "edit":
      if (!path || old_text === undefined || new_text === undefined) return;
      return { icon: FilePen, label: "Edit", subject: path, edits: [replacementEdit(old_text, new_text)] };
    case "apply_patch": {
      const edits = patch && patchEdits(patch);
      return edits && { icon: FilePen, label: "Patch", subject: edits.map(({ path }) => path).join(", "), edits };
    }
    case "search":
      return pattern && { icon: Search, label: "Search", subject: within(path, glob) };
    case "glob":
      return pattern && { icon: FolderSearch, label: "Find", subject: within(path) };
    case "delegate":
      return { icon: Bot, label: "Delegate", subject: prompt, request: prompt };
    case "use_tool":
      return { icon: Plug, label: "Use", subject: texts.name, request: plain(fields.arguments) };
    case "propose_note":
      return text && { icon: NotebookPen, label: "Propose a note", subject: text, request: text };
    case "line_comment": {
      const request = suggestion ? `${body}\n\nSuggestion:\n${suggestion}` : body;
      return (
        body && { icon: MessageSquareCode, label: "Comment on", subject: `${path}:${plain(fields.line)}`, request }
      );
    }
    case "reply":
      return (
        body && {
          icon: MessageSquareReply,
          label: "Reply to",
          subject: `thread ${plain(fields.thread)}`,
          request: body,
        }
      );
    case "request_packages": {
      const request = JSON.stringify(fields, null, 2);
      return { icon: PackagePlus, label: "Ask for", subject: textsAmong(fields.packages).join(", "), request };
    }
  }
  const [icon, label = "", argument = ""] = PLAIN.get(name) ?? [];
  return icon && texts[argument] && { icon, label, subject: texts[argument] };
}

export function textsIn(input: unknown): Partial<Record<string, string>> {
  return Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => typeof value === "string"));
}

export function textsAmong(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];
}

function plain(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
