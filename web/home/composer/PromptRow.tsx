import { ListChecks, X } from "lucide-react";
import { type ComponentProps, type ReactNode, type Ref, useState } from "react";
import type { Mode } from "../../../protocol/task.ts";
import { Attachments, takesImages } from "../../ui/images/Attachments.tsx";
import { PromptBox } from "../../ui/PromptBox.tsx";
import { MAX_LISTED_TASKS, splitList } from "./split-list.ts";

const PLACEHOLDERS: Record<Mode, string> = {
  code: "Describe a change, or paste a list of them",
  plan: "Describe a change. You approve the plan before any code is written",
  ask: "Ask about the code",
};

interface Props {
  ref: Ref<HTMLTextAreaElement> | undefined;
  number: number;
  text: string;
  mode: Mode;
  readOnly: boolean;
  attached: ComponentProps<typeof Attachments>;
  onEdit: (text: string) => void;
  onSplit: (texts: string[]) => void;
  /** Set when there are several. */
  onRemove: (() => void) | undefined;
  children: ReactNode;
}

export function PromptRow({ number, text, mode, attached, onEdit, onSplit, onRemove, children, ...box }: Props) {
  // A stack trace has many lines too, so a paste is never split unasked.
  const [pastedLines, setPastedLines] = useState(false);
  const parts = pastedLines ? splitList(text) : [];
  const { onPaste, onDrop } = takesImages(attached);

  return (
    <div className="composer-prompt">
      {onRemove && <span className="muted" data-number={number} />}
      <div className="stack">
        <PromptBox
          {...box}
          label={`Task ${number}`}
          placeholder={number === 1 ? PLACEHOLDERS[mode] : "Describe another task"}
          value={text}
          onChange={onEdit}
          onDrop={onDrop}
          onPaste={(event) => {
            onPaste(event);
            if (/\S\s*[\r\n]\s*\S/.test(event.clipboardData.getData("text/plain"))) setPastedLines(true);
          }}
        />
        <Attachments {...attached} />
        {parts.length > 1 && (
          <div className="cluster list-offer" role="status">
            <ListChecks />
            {parts.length > MAX_LISTED_TASKS ? (
              <span className="grow">
                This is one task. A list is split only if it has at most {MAX_LISTED_TASKS} items.
              </span>
            ) : (
              <>
                <span className="grow">Is this a list? Each item can be a task of its own.</span>
                <button
                  type="button"
                  className="button"
                  onClick={() => {
                    setPastedLines(false);
                    onSplit(parts);
                  }}
                >
                  Preview as {parts.length} tasks
                </button>
              </>
            )}
            <button type="button" className="button quiet" onClick={() => setPastedLines(false)}>
              Keep as one
            </button>
          </div>
        )}
        {children}
      </div>
      {onRemove && (
        <button type="button" className="button quiet icon" aria-label={`Remove task ${number}`} onClick={onRemove}>
          <X />
        </button>
      )}
    </div>
  );
}
