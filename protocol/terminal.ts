// The WebSocket of a terminal. Each message is JSON, and fits in 1,024 bytes on its way in.
import { z } from "zod";

export const TERMINAL_PATH = "/api/v1/tasks/:id/terminal";

/** Escaped, a character takes up to six bytes. */
export const MAX_INPUT_LENGTH = 160;

/** Output stops while this much of it has not been `shown`. */
export const OUTPUT_WINDOW_BYTES = 128 << 10;

const Extent = z.int().min(1).max(1000);

export const ToTerminal = z.discriminatedUnion("type", [
  z.object({ type: z.literal("input"), text: z.string().max(MAX_INPUT_LENGTH) }),
  z.object({ type: z.literal("resize"), columns: Extent, rows: Extent }),
  z.object({ type: z.literal("shown"), bytes: z.int().min(0).max(OUTPUT_WINDOW_BYTES) }),
]);
export type ToTerminal = z.infer<typeof ToTerminal>;

export type FromTerminal =
  /** What the worker is doing to open it, or a warning of that. */
  | { type: "step" | "warning"; text: string }
  /** The shell runs, and takes input from now on. */
  | { type: "ready"; commit: string; isResult: boolean }
  | { type: "output"; base64: string }
  /** The last message. */
  | { type: "ended"; reason: string };
