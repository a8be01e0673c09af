import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { NotebookPen } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Note } from "../../../protocol/api/knowledge.ts";
import { client } from "../../api/client.ts";
import { repositoriesQuery } from "../../api/repositories.ts";
import { useMe } from "../../app/session.ts";
import { CallForm } from "../../ui/CallForm.tsx";
import { Problem } from "../../ui/Callout.tsx";
import { Empty } from "../../ui/Empty.tsx";
import { Field, Select } from "../../ui/Field.tsx";
import { Segmented } from "../../ui/Tabs.tsx";
import { NoteRow } from "./NoteRow.tsx";
import { notesQuery, refreshNotes } from "./queries.ts";

const STATES = [
  ["proposed", "Proposed"],
  ["accepted", "Accepted"],
  ["rejected", "Rejected"],
] as const;

export function Notes() {
  const { canWrite } = useMe();
  const { data: repos = [] } = useQuery(repositoriesQuery);
  const [repo, setRepo] = useState("");
  const [state, setState] = useState<Note["state"]>("proposed");
  const notes = useInfiniteQuery(notesQuery({ repo: repo || undefined, state }));
  const only = repo || (repos.length === 1 ? repos[0] : undefined);

  return (
    <>
      <div className="field-row">
        <Select
          label="Repository"
          value={repo}
          options={[["", "All repositories"], ...repos.map((name) => [name, name] as const)]}
          onChange={setRepo}
        />
        <Segmented label="Which notes" value={state} options={STATES} onChange={setState} />
      </div>
      <Problem error={notes.error} retry={notes.refetch} />
      {notes.data?.length === 0 && (
        <Empty icon={NotebookPen} title={`No ${state} notes`}>
          {canWrite && !only && repos.length > 0 && "Choose a repository to write one yourself."}
        </Empty>
      )}
      {Boolean(notes.data?.length) && (
        <ul className="card rows">
          {notes.data?.map((note) => (
            <NoteRow key={note.id} note={note}>
              {` for ${note.repo}${note.taskId ? " · " : ""}`}
              {note.taskId && <Link href={`/tasks/${note.taskId}`}>See the task</Link>}
            </NoteRow>
          ))}
        </ul>
      )}
      {notes.hasNextPage && (
        <button type="button" className="button" disabled={notes.isFetching} onClick={() => notes.fetchNextPage()}>
          Show more
        </button>
      )}
      {canWrite && only && <NewNote repo={only} onAdded={() => setState("accepted")} />}
    </>
  );
}

function NewNote({ repo, onAdded }: { repo: string; onAdded: () => void }) {
  const [text, setText] = useState("");

  async function add(): Promise<void> {
    await client.call("addNote", { body: { repo, text } });
    await refreshNotes();
    setText("");
    onAdded();
  }

  return (
    <CallForm label="Write a note" verb="Add note" call={add}>
      <Field label={`New note for ${repo}`} required spellCheck value={text} onChange={setText} />
    </CallForm>
  );
}
