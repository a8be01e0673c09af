import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";

/** Title and icon, links, and the clipboard. */
const IGNORED_COMMANDS = [0, 1, 2, 8, 52];
/** Repeat, insert and delete lines, scroll, and tab. xterm.js obeys these as many times as they ask. */
const COUNTED_SEQUENCES = ["b", "L", "M", "S", "T", "I", "Z"];
const MAX_COUNT = 1000;

/** Draws a terminal that fills `element`. What is written to it can change nothing but its own text. */
export function openScreen(element: HTMLElement): Terminal {
  const { fontFamily, color, backgroundColor } = getComputedStyle(element);
  const terminal = new Terminal({
    fontFamily,
    fontSize: 13,
    scrollback: 5000,
    minimumContrastRatio: 4.5,
    logLevel: "off",
    theme: { foreground: color, background: backgroundColor },
  });
  for (const command of IGNORED_COMMANDS) terminal.parser.registerOscHandler(command, () => true);
  for (const final of COUNTED_SEQUENCES)
    terminal.parser.registerCsiHandler({ final }, ([times]) => Number(times) > MAX_COUNT);
  terminal.attachCustomKeyEventHandler((event) => !isForBrowser(event, terminal));

  const fit = new FitAddon();
  const observer = new ResizeObserver(() => element.checkVisibility() && fit.fit());
  terminal.loadAddon(fit);
  terminal.loadAddon({ activate: () => observer.observe(element), dispose: () => observer.disconnect() });
  terminal.open(element);
  fit.fit();
  return terminal;
}

/** Copying, pasting, and the way out for someone without a mouse. */
function isForBrowser({ key, ctrlKey, shiftKey }: KeyboardEvent, terminal: Terminal): boolean {
  return (key === "Tab" && shiftKey) || (ctrlKey && (key === "v" || (key === "c" && terminal.hasSelection())));
}
