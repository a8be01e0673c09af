import "./output.css";
import Anser from "anser";
import { memo, useMemo, useState } from "react";
import { WhenNear } from "./WhenNear.tsx";

const PIECE = { lines: 400, characters: 16_000 };
const LINE_HEIGHT_PX = 18;

interface Props {
  text: string;
  /** Opens at the last line and stays there, as a log should. */
  fromEnd?: boolean;
}

/** A command's output in its colours. Of a long one, only the pieces in view are drawn. */
export const Output = memo(function Output({ text, fromEnd = false }: Props) {
  const [scroller, setScroller] = useState<Element | null>(null);
  const pieces = useMemo(() => piecesOf(text.trimEnd()), [text]);
  const first = fromEnd ? pieces.length - 1 : 0;

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard
    <div ref={setScroller} className="output" data-from-end={fromEnd} tabIndex={0}>
      <div>
        {pieces.map(({ text, lines }, index) => (
          <WhenNear key={index} scroller={scroller} height={lines * LINE_HEIGHT_PX} eager={index === first}>
            <Coloured text={text} />
          </WhenNear>
        ))}
      </div>
    </div>
  );
});

function piecesOf(text: string): { text: string; lines: number }[] {
  const pieces = [];
  for (let start = 0; start < text.length; ) {
    let [end, lines] = [start, 0];
    for (; end < text.length && lines < PIECE.lines && end - start < PIECE.characters; lines++) {
      end = Math.min(text.indexOf("\n", end) + 1 || text.length, end + PIECE.characters);
    }
    pieces.push({ text: text.slice(start, end), lines });
    start = end;
  }
  return pieces;
}

const Coloured = memo(function Coloured({ text }: { text: string }) {
  const spans = Anser.ansiToJson(applyReturns(text), { use_classes: true, remove_empty: true });
  return (
    <pre>
      {spans.map(({ content, fg, bg, decorations }, index) => (
        <span key={index} data-fg={hue(fg)} data-bg={hue(bg)} data-style={decorations.join(" ") || undefined}>
          {content}
        </span>
      ))}
    </pre>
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
