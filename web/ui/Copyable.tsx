import { Copy } from "lucide-react";
import { toast, toastError } from "./toast.ts";

/** One click selects the text. Browsers give a page the clipboard only over HTTPS, or on localhost. */
export function Copyable({ name, text }: { name: string; text: string }) {
  return (
    <span className="copyable">
      <code>{text}</code>
      {isSecureContext && (
        <button
          type="button"
          className="button quiet icon"
          aria-label={`Copy the ${name}`}
          onClick={() => navigator.clipboard.writeText(text).then(() => toast(`Copied the ${name}`), toastError)}
        >
          <Copy />
        </button>
      )}
    </span>
  );
}
