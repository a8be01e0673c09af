import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { addNote, decideNote, deleteNote, listNotes } from "../../core/knowledge/notes.ts";
import { listServers, refreshServer, saveServer } from "../../core/knowledge/servers.ts";
import { route } from "./route.ts";

export function knowledgeRoutes(app: FastifyInstance, core: Core): void {
  route(app, "listNotes", "user", ({ actor, query }) => listNotes(core, actor, query));
  route(app, "addNote", "user", ({ actor, body }) => addNote(core, actor, body.repo, body.text));
  route(app, "decideNote", "user", ({ actor, params, body }) => decideNote(core, actor, params.noteId, body));
  route(app, "deleteNote", "user", async ({ actor, params }) => {
    await deleteNote(core, actor, params.noteId);
    return {};
  });

  route(app, "listMcpServers", "admin", async () => ({ items: await listServers(core) }));
  route(app, "saveMcpServer", "admin", ({ actor, params, body }) => saveServer(core, actor, params.name, body));
  route(app, "refreshMcpServer", "admin", ({ params }) => refreshServer(core, params.name));
  route(app, "deleteMcpServer", "admin", async ({ params }) => {
    await core.db.mcpServer.deleteMany({ where: { name: params.name } });
    return {};
  });
}
