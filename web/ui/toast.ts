import { explain } from "../api/client.ts";

export interface Toast {
  action?: { label: string; onClick: () => void };
}

/** Says in passing that something was done. What the user must read belongs in a `Callout`. */
export function toast(text: string, more: Toast = {}): void {
  void import("./overlays/toasts.tsx").then(({ show }) => show("message", text, more));
}

/** For a failed call that has no place on the page: one made from a menu or by a key. */
export function toastError(error: unknown): void {
  void import("./overlays/toasts.tsx").then(({ show }) => show("error", explain(error), {}));
}
