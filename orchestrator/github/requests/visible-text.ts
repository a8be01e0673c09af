// The one way in which text from GitHub reaches the model: as a reader of the page sees it, and no more.
import { raw } from "hast-util-raw";
import { toMdast } from "hast-util-to-mdast";
import type { Nodes, Root } from "mdast";
import { gfmToMarkdown } from "mdast-util-gfm";
import { toHast } from "mdast-util-to-hast";
import { toMarkdown } from "mdast-util-to-markdown";
import { visit } from "unist-util-visit";
import { parseMarkdown, TANGLED, unlessTangled } from "../../../core/github/markdown.ts";

const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cf}]|(?![\t\n])\p{Cc}/gu;
/** The parser's time grows faster than its input on runs of these, and no real text has such runs. */
const LONG_MARKUP_RUN = /((?:[>[\]*_(-] ?){100})(?:[>[\]*_(-] ?)+/g;

export function withoutInvisible(text: string): string {
  return text.replace(INVISIBLE, "");
}

export function visibleTree(markdown: string): Root {
  return unlessTangled(() => renderAndRead(markdown)) ?? renderAndRead(TANGLED);
}

/** Renders Markdown to HTML as GitHub does, and reads back only its text: no comments, attributes or link targets. */
function renderAndRead(markdown: string): Root {
  const page = raw(toHast(parseMarkdown(markdown.replace(LONG_MARKUP_RUN, "$1")), { allowDangerousHtml: true }));
  visit(page, (node) => {
    if (node.type === "text") node.value = withoutInvisible(node.value);
    if (node.type !== "element") return;
    const { className, checked, type } = node.properties;
    const isSuggestion = String(className) === "language-suggestion";
    node.properties =
      node.tagName === "input" && type === "checkbox" ? { type, checked } : isSuggestion ? { className } : {};
    if (node.tagName === "a") node.tagName = "span";
  });
  const nothing = (): undefined => undefined;
  return toMdast(page, {
    newlines: true,
    nodeHandlers: { comment: nothing },
    handlers: { img: () => ({ type: "text", value: "[image]" }), video: nothing, audio: nothing, svg: nothing },
  }) as Root;
}

export function visibleText(markdown: string): string {
  return unlessTangled(() => printUnescaped(renderAndRead(markdown)).trim()) ?? TANGLED;
}

/** The model reads it and no parser does, so `snake_case` needs no backslash. */
function printUnescaped(tree: Nodes): string {
  return toMarkdown(tree, {
    extensions: [gfmToMarkdown({ tablePipeAlign: false })],
    bullet: "-",
    handlers: { text: ({ value }) => value, break: () => "\n" },
  });
}
