import "./overlays.css";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { Toaster, toast } from "sonner";
import type { Toast } from "../toast.ts";

const root = createRoot(document.body.appendChild(document.createElement("div")));
// At once, because a toast that comes before its toaster is lost.
flushSync(() => root.render(<Toaster toastOptions={{ unstyled: true, className: "toast floating" }} />));

export function show(kind: "message" | "error", text: string, { detail, action }: Toast): void {
  toast[kind](text, { description: detail, action, duration: kind === "error" || action ? 8000 : 4000 });
}
