import { z } from "zod";
import { MAX_ACCEPTED, proposeNote } from "../../core/knowledge/notes.ts";
import { count } from "../../core/text.ts";
import { NoteText } from "../../protocol/api/knowledge.ts";
import type { Prepared } from "../prepare/prepare.ts";
import { type Capability, defineTool } from "../run/tool.ts";
import { bestMatches, withinBytes } from "./ranking.ts";

const MAX_PROMPT_BYTES = 4 << 10;
const MAX_FOUND_BYTES = 8 << 10;

/** Piped, so that the model's copy of the schema stays short. */
const Proposal = z.object({ text: z.string().pipe(NoteText) });
const Search = z.object({ query: z.string() });

const ANSWERS = {
  proposed: "Proposed. It takes effect if a person accepts it.",
  accepted: "That is a note already.",
  rejected: "A person has rejected that note before. Leave it out.",
};

/** The latest accepted notes go into the prompt, and all of them can be searched. */
export async function notesCapability({ worker, job, repository }: Prepared): Promise<Capability> {
  const notes = await worker.core.db.note.findMany({
    where: { repositoryId: repository.id, state: "accepted" },
    select: { text: true },
    orderBy: [{ updatedAt: "desc" }, { id: "desc" }],
    take: MAX_ACCEPTED,
  });
  const propose = defineTool(
    "propose_note",
    "Proposes a short, lasting fact for later tasks: how to run things, what reviewers want.",
    Proposal,
    async ({ text }) => ANSWERS[await job.change(({ tx }) => proposeNote(tx, job.run.task, text))],
  );
  if (!notes.length) return { tools: [propose] };

  const lines = notes.map(({ text }) => `- ${text}`);
  const search = defineTool("search_notes", "Searches all notes.", Search, ({ query }) => {
    const found = query.trim() ? bestMatches(query, lines, (line) => line) : lines;
    return withinBytes(found, MAX_FOUND_BYTES).join("\n") || "No note has those words. Try others.";
  });
  const shown = withinBytes(lines, MAX_PROMPT_BYTES);
  const hidden = lines.length - shown.length;
  return {
    guidance: ["# Notes from past tasks", ...shown, ...(hidden ? [`${hidden} more can be searched.`] : [])].join("\n"),
    tools: [propose, search],
    files: [
      {
        kind: "notes",
        name: count(lines.length, "note"),
        state: hidden ? "cut" : "loaded",
        ...(hidden && { detail: `The latest ${shown.length} were loaded. The agent can search the rest.` }),
      },
    ],
  };
}
