import "./terminal.css";
import Anser from "anser";
import { memo, useState } from "react";

const SHOWN_AT_FIRST = 20_000;
const SHOWN_PER_REQUEST = 100_000;

interface Props {
  text: string;
  /** Opens at the last line and stays there, as a log should. */
  fromEnd?: boolean;
}

/** A command's output in its colours. Of a long one, only the end is drawn until more is asked for. */
export const Terminal = memo(function Terminal({ text, fromEnd = false }: Props) {
  const [limit, setLimit] = useState(SHOWN_AT_FIRST);
  const cut = text.length > limit;
  // The cut falls in the middle of a line, perhaps of an escape sequence: begin at the next line.
  const shown = cut ? text.slice(-limit).replace(/^[^\n]{0,500}\n/, "") : text;
  const spans = Anser.ansiToJson(applyReturns(shown.trimEnd()), { use_classes: true, remove_empty: true });

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard
    <div className="terminal" data-from-end={fromEnd} tabIndex={0}>
      <pre>
        {cut && (
          <button type="button" className="button" onClick={() => setLimit(limit + SHOWN_PER_REQUEST)}>
            Show earlier output
          </button>
        )}
        {spans.map(({ content, fg, bg, decorations }, index) => (
          <span key={index} data-fg={hue(fg)} data-bg={hue(bg)} data-style={decorations.join(" ") || undefined}>
            {content}
          </span>
        ))}
      </pre>
    </div>
  );
});

/** A progress bar redraws its line after a carriage return: keep the last drawing. */
function applyReturns(text: string): string {
  return text
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");
}

/** The theme has one readable shade of each hue. Other colours are left to the default. */
function hue(colour: string | null): string | undefined {
  return colour?.replace(/^ansi-(bright-)?/, "");
}
