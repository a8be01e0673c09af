import "./overlays.css";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { Toaster, toast } from "sonner";
import type { Toast } from "../toast.ts";

/** Above a task's message box, and the bar for selected tasks. */
const CLEAR_OF_BARS = { bottom: 80 };

const root = createRoot(document.body.appendChild(document.createElement("div")));
// At once, because a toast that comes before its toaster is lost.
flushSync(() =>
  root.render(
    <Toaster
      offset={CLEAR_OF_BARS}
      mobileOffset={CLEAR_OF_BARS}
      toastOptions={{ unstyled: true, className: "toast floating" }}
    />,
  ),
);

export function show(kind: "message" | "error", text: string, { action }: Toast): void {
  toast[kind](text, { action, duration: kind === "error" || action ? 8000 : 4000 });
}
