import type { Note } from "../../../protocol/api/knowledge.ts";
import { NoteRow } from "./NoteRow.tsx";

export default function ProposedNotes({ notes }: { notes: Note[] }) {
  return (
    <section className="stack" aria-label="Notes for later tasks">
      <p>
        <strong>Notes for later tasks.</strong> <span className="muted">They get only those that you accept.</span>
      </p>
      <ul className="card rows">
        {notes.map((note) => (
          <NoteRow key={note.id} note={note} />
        ))}
      </ul>
    </section>
  );
}
