import "./knowledge.css";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Note } from "../../../protocol/api/knowledge.ts";
import { client } from "../../api/client.ts";
import { useMe } from "../../app/session.ts";
import { Problem } from "../../ui/Callout.tsx";
import { Confirm } from "../../ui/Confirm.tsx";
import { Form } from "../../ui/Form.tsx";
import { refreshNotes } from "./queries.ts";

const DECIDED = { proposed: "Proposed", accepted: "Accepted", rejected: "Rejected" };

/** A note, and what a person can do about it. `children` say where it comes from. */
export function NoteRow({ note, children }: { note: Note; children?: ReactNode }) {
  const { canWrite } = useMe();
  const [draft, setDraft] = useState<string>();
  const [deleting, setDeleting] = useState(false);
  const params = { noteId: note.id };
  const { mutate, error, isPending } = useMutation({
    mutationFn: (state: "accepted" | "rejected") => client.call("decideNote", { params, body: { state, text: draft } }),
    onSuccess: () => refreshNotes().then(() => setDraft(undefined)),
  });
  const button = (label: string, onClick: () => void, className = "button quiet") => (
    <button type="button" className={className} disabled={isPending} onClick={onClick}>
      {label}
    </button>
  );

  if (draft !== undefined) {
    return (
      <li className="knowledge-row">
        <Form label="Edit the note" onSubmit={() => mutate("accepted")}>
          <div className="field">
            <textarea
              aria-label="Note"
              required
              // biome-ignore lint/a11y/noAutofocus: it takes the place of the button that had the focus.
              autoFocus
              value={draft}
              onChange={({ target }) => setDraft(target.value)}
            />
          </div>
          <Problem error={error} />
          <div className="cluster">
            <button type="submit" className="button" disabled={isPending}>
              {note.state === "accepted" ? "Save" : "Save and accept"}
            </button>
            {button("Cancel", () => setDraft(undefined))}
          </div>
        </Form>
      </li>
    );
  }
  return (
    <li className="knowledge-row stack">
      <p dir="auto">{note.text}</p>
      <div className="cluster">
        <span className="muted grow">
          {DECIDED[note.state]}
          {note.decidedBy && ` by ${note.decidedBy}`}
          {children}
        </span>
        {canWrite && (
          <div className="cluster">
            {note.state !== "accepted" && button("Accept", () => mutate("accepted"), "button")}
            {button("Edit", () => setDraft(note.text))}
            {note.state === "rejected"
              ? button("Delete", () => setDeleting(true))
              : button("Reject", () => mutate("rejected"))}
          </div>
        )}
      </div>
      <Problem error={error} />
      {deleting && (
        <Confirm
          title="Delete this note?"
          verb="Delete"
          danger
          call={() => client.call("deleteNote", { params }).then(refreshNotes)}
          onClose={() => setDeleting(false)}
        >
          An agent can then propose it again.
        </Confirm>
      )}
    </li>
  );
}
