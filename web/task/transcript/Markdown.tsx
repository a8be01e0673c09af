import "./markdown.css";
import { type Components, toJsxRuntime } from "hast-util-to-jsx-runtime";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { toHast } from "mdast-util-to-hast";
import { gfm } from "micromark-extension-gfm";
import { memo } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";

const DIALECT = { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] };
/** Reading more than this as Markdown would hold up the page. */
const MOST_CHARACTERS = 20_000;

const components: Partial<Components> = {
  // Loading an image would carry whatever the model put in its address out of the sandbox.
  img: ({ alt }) => <span className="muted">[image{alt && `: ${alt}`}]</span>,
  // A link to anything but the web has no meaning here: mostly it names a file of the repository.
  a: ({ href, children }) =>
    href && /^https?:\/\//i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
  h1: "h2",
};

/** Text that a model wrote. HTML in it stays text. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  if (text.length > MOST_CHARACTERS) return <p className="markdown plain">{text}</p>;
  const tree = toHast(fromMarkdown(text, DIALECT), { handlers: { html: (_, { value }) => ({ type: "text", value }) } });
  return <div className="markdown">{toJsxRuntime(tree, { Fragment, jsx, jsxs, components })}</div>;
});
