// What tasks remember about a repository. An agent only proposes a note: it takes effect when a person accepts it.
import type { z } from "zod";
import type { knowledgeApi, Note } from "../../protocol/api/knowledge.ts";
import type { Core } from "../core.ts";
import type { Database, Row } from "../database/client.ts";
import { Failure } from "../failure.ts";
import { repositoryNames } from "../names.ts";
import { requireRepository, visibleRepositories } from "../people/access.ts";
import type { Actor } from "../people/actor.ts";
import { sha256 } from "../secrets.ts";
import { findRepository } from "../tasks/repositories.ts";

export const MAX_ACCEPTED = 1000;
const MAX_WAITING = 100;
const MAX_PER_TASK = 5;

type Notes = Pick<Database, "note">;
type Api = typeof knowledgeApi;

/** Repeating it is harmless. Answers with the state of the note that has this text. */
export async function proposeNote(
  db: Notes,
  { id: taskId, repositoryId }: Pick<Row.Task, "id" | "repositoryId">,
  text: string,
): Promise<Row.Note["state"]> {
  const digest = sha256(text.toLowerCase());
  const known = await db.note.findFirst({ where: { repositoryId, OR: [{ digest }, { text }] } });
  if (known) return known.state;
  if ((await db.note.count({ where: { taskId } })) >= MAX_PER_TASK) {
    throw new Failure("too_many_notes", `A task proposes at most ${MAX_PER_TASK} notes. Put the rest in your reply.`);
  }
  if ((await db.note.count({ where: { repositoryId, state: "proposed" } })) >= MAX_WAITING) {
    throw new Failure("too_many_notes", `${MAX_WAITING} notes already wait for a person. Put this in your reply.`);
  }
  await db.note.createMany({ data: { repositoryId, digest, taskId, text, state: "proposed" }, skipDuplicates: true });
  return "proposed";
}

export async function listNotes(
  core: Core,
  actor: Actor,
  { repo, task, state, cursor, limit }: z.output<Api["listNotes"]["query"]>,
): Promise<{ items: Note[]; nextCursor: string | null }> {
  const ids = repo ? [(await findRepository(core, actor, repo, "read")).id] : await visibleRepositories(core, actor);
  const rows = await core.db.note.findMany({
    where: { repositoryId: { in: ids }, taskId: task, state, id: { lt: cursor ? Number(cursor) : undefined } },
    orderBy: { id: "desc" },
    take: limit + 1,
  });
  const items = await describe(core, rows.slice(0, limit));
  return { items, nextCursor: rows.length > limit ? String(items.at(-1)?.id) : null };
}

export async function addNote(core: Core, actor: Actor, repo: string, text: string): Promise<Note> {
  const { id, name } = await findRepository(core, actor, repo, "write");
  await requireRoom(core.db, id);
  const data = { repositoryId: id, text, state: "accepted", decidedBy: actor.login } as const;
  const [same] = await core.db.note.updateManyAndReturn({ where: { repositoryId: id, text }, data });
  return view(same ?? (await core.db.note.create({ data })), name);
}

export async function decideNote(
  core: Core,
  actor: Actor,
  id: number,
  decision: z.output<Api["decideNote"]["body"]>,
): Promise<Note> {
  const { repositoryId, state } = await noteToChange(core, actor, id);
  if (decision.state === "accepted" && state !== "accepted") await requireRoom(core.db, repositoryId);
  const rows = await core.db.note.updateManyAndReturn({ where: { id }, data: { ...decision, decidedBy: actor.login } });
  const [note] = await describe(core, rows);
  if (!note) throw noSuchNote(id);
  return note;
}

export async function deleteNote(core: Core, actor: Actor, id: number): Promise<void> {
  await noteToChange(core, actor, id);
  await core.db.note.deleteMany({ where: { id } });
}

/** A note that the actor may not read is refused just as one that does not exist. */
async function noteToChange(core: Core, actor: Actor, id: number): Promise<Row.Note> {
  const note = await core.db.note.findUnique({ where: { id } });
  if (!note) throw noSuchNote(id);
  await requireRepository(core, actor, note.repositoryId, "write").catch((error: unknown) => {
    throw error instanceof Failure && error.code === "not_found" ? noSuchNote(id) : error;
  });
  return note;
}

function noSuchNote(id: number): Failure {
  return new Failure("not_found", `There is no note ${id}.`);
}

async function requireRoom(db: Notes, repositoryId: string): Promise<void> {
  if ((await db.note.count({ where: { repositoryId, state: "accepted" } })) < MAX_ACCEPTED) return;
  throw new Failure("conflict", `A repository has at most ${MAX_ACCEPTED} accepted notes. Delete some first.`);
}

async function describe({ db }: Core, rows: Row.Note[]): Promise<Note[]> {
  const names = await repositoryNames(
    db,
    rows.map(({ repositoryId }) => repositoryId),
  );
  return rows.map((row) => view(row, names.get(row.repositoryId) ?? ""));
}

function view({ id, taskId, text, state, decidedBy, updatedAt }: Row.Note, repo: string): Note {
  return { id, repo, taskId, text, state, decidedBy, updatedAt: updatedAt.toISOString() };
}
