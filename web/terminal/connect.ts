import type { Terminal } from "@xterm/xterm";
import { type FromTerminal, MAX_INPUT_LENGTH, TERMINAL_PATH, type ToTerminal } from "../../protocol/terminal.ts";

export type News = Exclude<FromTerminal, { type: "output" }>;

/** A character may be two code units. */
const PIECE = new RegExp(`.{1,${MAX_INPUT_LENGTH / 2}}`, "gsu");

/** Joins a terminal on the page to a shell in a new sandbox. Returns the way to hang up, which removes that. */
export function connect(
  terminal: Terminal,
  { taskId, attempt }: { taskId: string; attempt: number | undefined },
  onNews: (news: News) => void,
): () => void {
  const query = attempt === undefined ? "" : `?attempt=${attempt}`;
  const socket = new WebSocket(location.origin.replace(/^http/, "ws") + TERMINAL_PATH.replace(":id", taskId) + query);
  const send = (message: ToTerminal): void => {
    if (socket.readyState === socket.OPEN) socket.send(JSON.stringify(message));
  };
  const sendSize = (): void => send({ type: "resize", columns: terminal.cols, rows: terminal.rows });
  terminal.onResize(sendSize);
  terminal.onData((typed) => {
    for (const [text] of typed.matchAll(PIECE)) send({ type: "input", text });
  });

  socket.onopen = sendSize;
  socket.onclose = () => onNews({ type: "ended", reason: "The connection to Drydock was lost or refused." });
  socket.onmessage = ({ data }) => {
    const message: FromTerminal = JSON.parse(data);
    if (message.type === "ended") socket.onclose = null;
    if (message.type !== "output") return onNews(message);
    const bytes = Uint8Array.from(atob(message.base64), (byte) => byte.charCodeAt(0));
    terminal.write(bytes, () => send({ type: "shown", bytes: bytes.length }));
  };
  return () => {
    socket.onclose = socket.onmessage = null;
    socket.close();
  };
}
