import "./comment.css";
import { Pencil, Trash2 } from "lucide-react";
import { useEffect, useRef } from "react";
import type { ReviewFile } from "../../../protocol/review.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Form } from "../../ui/Form.tsx";
import { Keys } from "../../ui/Keys.tsx";
import { PromptBox } from "../../ui/PromptBox.tsx";
import { type Comment, isWritten, placeOf, type Side } from "./comments.ts";
import { useReview } from "./context.ts";
import { useComments } from "./drafts.ts";

export function blobOn(side: Side, file: ReviewFile): string | null {
  return side === "old" ? file.oldBlob : file.newBlob;
}

/** A file's comments that stand under no line: they are on the whole of it, or their lines have changed or are hidden. */
export function LooseComments({ file, except = [] }: { file: ReviewFile; except?: string[] }) {
  const { id, mayComment } = useReview();
  const { comments } = useComments(id);
  return comments
    .filter((comment) => mayComment && comment.path === file.path && !except.includes(comment.id))
    .map((comment) => {
      const isOutdated = comment.blob !== blobOn(comment.lines?.side ?? "new", file);
      return <CommentCard key={comment.id} comment={comment} isLoose isOutdated={isOutdated} />;
    });
}

interface Props {
  comment: Comment;
  isLoose?: boolean;
  isOutdated?: boolean;
}

/** Every keystroke is saved, since the card is unmounted when it scrolls out of sight. */
export function CommentCard({ comment, isLoose = false, isOutdated = false }: Props) {
  const { edit, remove } = useComments(useReview().id);
  const { id, body, isOpen, lines } = comment;
  const close = () => (isWritten(comment) ? edit(id, { isOpen: false }) : remove(comment));

  const box = useRef<HTMLTextAreaElement>(null);
  // A half-written comment that merely scrolls back into sight does not take the keyboard.
  const mayFocus = useRef(!isOpen || !body);
  useEffect(() => {
    if (isOpen && mayFocus.current) box.current?.focus();
    mayFocus.current ||= !isOpen;
  }, [isOpen]);

  return (
    <Form label={`Comment on ${placeOf(comment)}`} className="card comment" onSubmit={close}>
      <div className="cluster">
        <span className="muted">On {placeOf(comment)}</span>
        {isOutdated && <Badge tone="warning">Outdated</Badge>}
        {!isOpen && (
          <>
            <Badge>Not sent yet</Badge>
            <button
              type="button"
              className="button quiet icon"
              aria-label="Edit"
              onClick={() => edit(id, { isOpen: true })}
            >
              <Pencil />
            </button>
            <button type="button" className="button quiet icon" aria-label="Delete" onClick={() => remove(comment)}>
              <Trash2 />
            </button>
          </>
        )}
      </div>
      {isLoose && lines && <pre>{lines.quote.join("\n")}</pre>}
      {isOpen ? (
        <>
          <PromptBox
            ref={box}
            label="Comment"
            placeholder="What should change here?"
            value={body}
            onChange={(text) => edit(id, { body: text })}
            onKeyUp={({ key }) => key === "Escape" && close()}
          />
          <div className="cluster comment-actions">
            <button type="button" className="button quiet" onClick={() => remove(comment)}>
              Discard
            </button>
            <button type="submit" className="button" disabled={!isWritten(comment)}>
              Add to review <Keys keys="$mod+Enter" />
            </button>
          </div>
        </>
      ) : (
        <p>{body}</p>
      )}
    </Form>
  );
}
