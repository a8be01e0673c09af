import "./pending-comments.css";
import { ChevronRight, MessageSquare, Trash2 } from "lucide-react";
import { Link } from "wouter";
import { count } from "../../ui/format.ts";
import { type Comment, inReadingOrder, placeOf } from "./comments.ts";

interface Props {
  id: string;
  comments: Comment[];
  onRemove: (comment: Comment) => void;
}

/** All that the next message will carry, also on files that the diff no longer has. */
export function PendingComments({ id, comments, onRemove }: Props) {
  return (
    <details className="pending-comments">
      <summary className="cluster">
        <MessageSquare />
        {count(comments.length, "comment")} to send
        <ChevronRight className="chevron" />
      </summary>
      <ul>
        {inReadingOrder(comments).map((comment) => (
          <li key={comment.id}>
            <Link className="truncate" href={`/tasks/${id}/changes?file=${encodeURIComponent(comment.path)}`}>
              {comment.path}, {placeOf(comment)}
            </Link>
            <span className="truncate">{comment.body}</span>
            <button type="button" className="button quiet icon" aria-label="Delete" onClick={() => onRemove(comment)}>
              <Trash2 />
            </button>
          </li>
        ))}
      </ul>
    </details>
  );
}
