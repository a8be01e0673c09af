import { runInNewContext } from "node:vm";
import type { Nodes, Parent, Root, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown, gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";
import { gfm } from "micromark-extension-gfm";
import { visit } from "unist-util-visit";
import { shorten } from "../text.ts";

const CLOSING_KEYWORD =
  /(?<![a-z])(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=[\s:*_~`\\[<]*(?:(?:[\w.\\-]+\/[\w.\\-]+)?#\d|gh-\d|https?\\?:\S+\/(?:issues|pull)\/\d))/gi;
const SKIP_CI = /\b(skip|no|ci|actions)(?=[ -](ci|skip|actions)\\?\]|-checks:)/gi;
const MENTION = /(?<![a-z\d])@(?=[a-z\d])/gi;
const WORD_JOINER = "\u2060";
export const TANGLED = "[This text is nested too deeply to be read.]";
export const MAX_BODY_LENGTH = 65_535;

/** The longest honest post takes a small part of this. */
const PARSE_DEADLINE_MS = 3000;

/**
 * Runs `work` on Markdown that others wrote, or gives nothing if it is too tangled. On some nesting the parsers
 * overflow the stack, and on some they take minutes, in which the process would serve nobody.
 */
export function unlessTangled<Value>(work: () => Value): Value | undefined {
  try {
    return runInNewContext("work()", { work }, { timeout: PARSE_DEADLINE_MS });
  } catch (error) {
    if (error instanceof RangeError || (error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT")
      return undefined;
    throw error;
  }
}

export function parseMarkdown(text: string): Root {
  return fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
}

function print(tree: Nodes): string {
  return toMarkdown(tree, { extensions: [gfmToMarkdown()], bullet: "-", rule: "-" }).trimEnd();
}

/** These act from anywhere, even from code, once a squash merge has copied them into a commit message. */
function withoutCommands(text: string): string {
  return text.replace(CLOSING_KEYWORD, "$1 issue").replace(SKIP_CI, `$1${WORD_JOINER}`);
}

/** Plain text that GitHub will not act on: it mentions nobody, closes nothing and skips no checks. */
export function disarm(text: string): string {
  return withoutCommands(text.replace(MENTION, `@${WORD_JOINER}`));
}

/**
 * Markdown that a model wrote, made safe to post and at most `maxLength` long. It cannot mention, close,
 * hide text in HTML, leave a code fence open, or make GitHub fetch an image whose address carries code out.
 */
export function safeMarkdown(text: string, maxLength: number): string {
  return unlessTangled(() => rewrite(text, maxLength)) ?? shorten(TANGLED, maxLength);
}

function rewrite(text: string, maxLength: number): string {
  const tree = parseMarkdown(shorten(text, maxLength));
  visit(tree, (node, index, parent) => {
    const harmless = replacementFor(node, parent);
    if (harmless && parent && index !== undefined) parent.children[index] = harmless;
  });
  visit(tree, "text", (node) => {
    node.value = node.value.replace(MENTION, `@${WORD_JOINER}`);
  });
  const safe = withoutCommands(print(tree));
  // Escaping makes text longer, so a second, shorter cut may be needed.
  return safe.length <= maxLength
    ? safe
    : rewrite(shorten(text, Math.floor(Math.min(text.length, maxLength) * 0.8)), maxLength);
}

function replacementFor(node: Nodes, parent: Parent | undefined): RootContent | undefined {
  if (node.type === "image")
    return { type: "link", url: node.url, children: [{ type: "text", value: node.alt || "image" }] };
  if (node.type === "imageReference") return { type: "text", value: node.alt ?? "" };
  if (node.type !== "html") return undefined;
  const isBlock = ["root", "blockquote", "listItem", "footnoteDefinition"].includes(parent?.type ?? "");
  return isBlock
    ? { type: "code", value: node.value }
    : { type: "inlineCode", value: node.value.replaceAll("\n", " ") };
}

export function codeBlock(text: string, lang = "text"): string {
  return print({ type: "code", lang, value: withoutCommands(text) });
}

/** Text that shows as it is, whatever Markdown it holds. */
export function literal(text: string): string {
  return print({ type: "text", value: disarm(text.replace(/\s+/g, " ")) });
}

/** A code block that keeps its text exactly, for suggestions and patches. Only for comments, which close nothing. */
export function exactBlock(text: string, lang: string): string {
  return print({ type: "code", lang, value: text.replace(/\n$/, "") });
}

/** Ends everything that Drydock posts. By it Drydock finds its own comments again, and never takes one for a request. */
export function marker(key: string): string {
  return `<!-- drydock:${key} -->`;
}

export function isOurs(body: string): boolean {
  return /^<!-- drydock:\S+ -->\s*$/m.test(body);
}

/** Within GitHub's limit on a body, and marked. If it has to be cut, no code fence is left open. */
export function postable(markdown: string, key: string): string {
  const room = MAX_BODY_LENGTH - 1000;
  return `${markdown.length <= room ? markdown : safeMarkdown(markdown, room)}\n\n${marker(key)}`;
}
