import type { Nodes, Parent, Root, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown, gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";
import { gfm } from "micromark-extension-gfm";
import { visit } from "unist-util-visit";
import { shorten } from "../text.ts";

const CLOSING_KEYWORD =
  /(?<![a-z])(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=[\s:*_~`\\[<]*(?:(?:[\w.\\-]+\/[\w.\\-]+)?#\d|gh-\d|https?\\?:\S+\/(?:issues|pull)\/\d))/gi;
const MENTION = /(?<![a-z\d])@(?=[a-z\d])/gi;
const WORD_JOINER = "\u2060";

export function parseMarkdown(text: string): Root {
  return fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
}

function print(tree: Nodes): string {
  return toMarkdown(tree, { extensions: [gfmToMarkdown()], bullet: "-", rule: "-" }).trimEnd();
}

/** Plain text that GitHub will not act on: it mentions nobody and closes nothing. */
export function disarm(text: string): string {
  return text.replace(MENTION, `@${WORD_JOINER}`).replace(CLOSING_KEYWORD, "$1 issue");
}

/**
 * Markdown that a model wrote, made safe to post and at most `maxLength` long. It cannot mention, close,
 * hide text in HTML, leave a code fence open, or make GitHub fetch an image whose address carries code out.
 */
export function safeMarkdown(text: string, maxLength: number): string {
  const tree = parseMarkdown(shorten(text, maxLength));
  visit(tree, (node, index, parent) => {
    const harmless = replacementFor(node, parent);
    if (harmless && parent && index !== undefined) parent.children[index] = harmless;
  });
  visit(tree, "text", (node) => {
    node.value = node.value.replace(MENTION, `@${WORD_JOINER}`);
  });
  const safe = print(tree).replace(CLOSING_KEYWORD, "$1 issue");
  // Escaping makes text longer, so a second, shorter cut may be needed.
  return safe.length <= maxLength
    ? safe
    : safeMarkdown(shorten(text, Math.floor(Math.min(text.length, maxLength) * 0.8)), maxLength);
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
  return print({ type: "code", lang, value: text.replace(CLOSING_KEYWORD, "$1 issue") });
}

/** Text that shows as it is, whatever Markdown it holds. */
export function literal(text: string): string {
  return print({ type: "text", value: disarm(text.replace(/\s+/g, " ")) });
}
