import {
  FilePen,
  FilePlus,
  FileText,
  type LucideIcon,
  MessageSquareCode,
  MessageSquareReply,
  PackagePlus,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";

export interface Replacement {
  before: string;
  after: string;
}

export interface ToolView {
  icon: LucideIcon;
  label: string;
  subject?: string;
  /** What was asked, where the one line of the subject cannot hold it. */
  request?: string;
  replacement?: Replacement;
}

/** How to show a call. The model wrote its input, so that may have any shape: what does not fit is shown as JSON. */
export function describeCall(name: string, input: unknown): ToolView {
  const { command, path, content, old_text, new_text, pattern, glob, body, suggestion } = textFields(input);

  if (name === "shell" && command)
    return { icon: SquareTerminal, label: "Run", subject: command, request: `$ ${command}` };
  if (name === "read" && path) return { icon: FileText, label: "Read", subject: path };
  if (name === "write" && path && content !== undefined) {
    return { icon: FilePlus, label: "Write", subject: path, replacement: { before: "", after: content } };
  }
  if (name === "edit" && path && old_text !== undefined && new_text !== undefined) {
    return { icon: FilePen, label: "Edit", subject: path, replacement: { before: old_text, after: new_text } };
  }
  if (name === "search" && pattern) {
    const scope = [path, glob].filter(Boolean).join(" ");
    return { icon: Search, label: "Search", subject: scope ? `${pattern} in ${scope}` : pattern };
  }
  const { line, thread, packages }: Record<string, unknown> = Object(input);
  if (name === "line_comment" && path && body) {
    const request = suggestion ? `${body}\n\nSuggestion:\n${suggestion}` : body;
    return { icon: MessageSquareCode, label: "Comment on", subject: `${path}:${JSON.stringify(line)}`, request };
  }
  if (name === "reply" && body) {
    return { icon: MessageSquareReply, label: "Reply to", subject: `thread ${JSON.stringify(thread)}`, request: body };
  }
  const request = JSON.stringify(input, null, 2);
  if (name === "request_packages" && Array.isArray(packages) && packages.every((one) => typeof one === "string")) {
    return { icon: PackagePlus, label: "Ask for", subject: packages.join(", "), request };
  }
  return { icon: Wrench, label: name || "Unnamed tool", request };
}

function textFields(input: unknown): Partial<Record<string, string>> {
  return Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => typeof value === "string"));
}
