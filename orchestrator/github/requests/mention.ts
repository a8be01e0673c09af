import type { Nodes } from "mdast";
import { visibleTree } from "./visible-text.ts";

export type Command =
  "stop" | "retry" | "help" | "publish" | "approve" | "run ci" | "update" | "review" | "triage" | "work";

/** Words before or after a name that show that it is being talked about, not to. */
const TALKED_ABOUT_BEFORE =
  /\b(cc|the|by|from|with|without|about|of|than|asked|told|use[ds]?|using|writ(e|ing)|typ(e|ing)|mention(s|ed|ing)?) +$/i;
/** "Thanks @agent!" asks nothing, but "Thanks @agent, now add tests" does. */
const THANKS_BEFORE = /\b(thanks|thank you|thx),? *$/i;
const ASKS_AFTER = /\b(please|now|also|next|can you|could you)\b/i;
const TALKED_ABOUT_AFTER =
  /^(['’]s\b| +(was|has|had|said|says|wrote|made|opened|fixed|broke|seems|already|didn['’]t|doesn['’]t|isn['’]t)\b)/i;
const OPEN_QUOTE = /(^|\s)["“][^"”]*$/;

const COMMANDS: [Command, RegExp][] = [
  ["stop", /^(stop|cancel)$/],
  ["retry", /^(retry|try again)$/],
  ["help", /^help$/],
  ["publish", /^publish$/],
  ["approve", /^approve( the)?( packages?| plan| command)?$/],
  ["run ci", /^run ci$/],
  [
    "update",
    /^(update( the| this)? branch|rebase|merge( in)? (the )?(base|main|master)( branch)?( in)?|(resolve|fix)( the)?( merge)? conflicts?)$/,
  ],
  ["review", /^review\b(?! comments| feedback)/],
  ["triage", /^triage\b/],
];

/** Reading a long post can be made to take seconds, so that is done only for people with write access. */
export function isLong(markdown: string): boolean {
  return markdown.length > 2000;
}

/** A glance, which costs nothing, and is wrong only in saying yes. */
export function mayHoldRequest(markdown: string, name: string): boolean {
  return markdown.toLowerCase().includes(`@${name.toLowerCase()}`);
}

/** What follows the first mention that a reader would take as a request. Nothing, if there is no such mention. */
export function findRequest(markdown: string, name: string): string | undefined {
  const mention = new RegExp(`(?<![\\w/@.+\\\\-])@${name}(?![\\w-]|[/.]\\w|\\[bot\\])`, "gi");
  const lines = spokenText(visibleTree(markdown)).split("\n");
  for (const [index, line] of lines.entries()) {
    for (const { index: at, 0: found } of line.matchAll(mention)) {
      const [before, after] = [line.slice(Math.max(0, at - 200), at), line.slice(at + found.length)];
      const isAddressed =
        !TALKED_ABOUT_BEFORE.test(before) &&
        (!THANKS_BEFORE.test(before) || ASKS_AFTER.test(after)) &&
        !OPEN_QUOTE.test(before) &&
        !(before.trim() && TALKED_ABOUT_AFTER.test(after));
      if (isAddressed && !/^['’]s\b/.test(after))
        return [after, ...lines.slice(index + 1)]
          .join("\n")
          .replace(/^[\s,:]+/, "")
          .trimEnd();
    }
  }
  return undefined;
}

/** The writer's own words: not code, not what they quote and not what they struck out. */
function spokenText(node: Nodes): string {
  if (["code", "inlineCode", "blockquote", "delete"].includes(node.type)) return "…";
  if (node.type === "text") return node.value;
  if (!("children" in node)) return "\n";
  const isInline = ["paragraph", "heading", "emphasis", "strong", "tableCell"].includes(node.type);
  return node.children.map(spokenText).join(isInline ? "" : "\n");
}

/** A short command has to be the whole line, so that "stop using var" is work. */
export function commandOf(request: string): Command {
  const [line = "", more] = request.toLowerCase().split("\n", 2);
  const words = line
    .replace(/\b(please|now)\b|[.,!?]/g, " ")
    .replace(/\s+/g, " ")
    .trim();
  const command = COMMANDS.find(([, pattern]) => pattern.test(words))?.[0] ?? "work";
  // "retry, but…" and "help, this fails" go on to say what is wanted.
  return more !== undefined && (command === "retry" || command === "help") ? "work" : command;
}
