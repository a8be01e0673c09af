import { z } from "zod";
import { count, type Operation, page, pageQuery, TaskParams } from "./operation.ts";

export const MAX_NOTE_LENGTH = 500;

/** One line with nothing invisible in it, so that the model gets only what the person who accepted it could see. */
export const NoteText = z
  .string()
  .max(10 * MAX_NOTE_LENGTH, `A note has at most ${MAX_NOTE_LENGTH} characters.`)
  .overwrite((text) =>
    text
      .replace(/[^\P{Default_Ignorable_Code_Point}\u200C\u200D]|[\u200C\u200D]{2,}|\p{Surrogate}/gu, "")
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim(),
  )
  .refine((text) => text.length > 0, "A note needs some text.")
  .refine((text) => text.length <= MAX_NOTE_LENGTH, `A note has at most ${MAX_NOTE_LENGTH} characters.`);

const NoteState = z.enum(["proposed", "accepted", "rejected"]);
const Repo = z.string().trim().min(1).max(2000).describe("As in a task.");

export const Note = z.object({
  id: z.int(),
  repo: z.string(),
  taskId: z.string().nullable().describe("The task that proposed it."),
  text: z.string(),
  state: NoteState,
  decidedBy: z.string().nullable(),
  updatedAt: z.iso.datetime(),
});
export type Note = z.infer<typeof Note>;

const NoteParams = z.object({ noteId: count });

const ServerParams = z.object({
  name: z.string().regex(/^[\w-]{1,40}$/, 'A server\'s name has up to 40 letters, digits, "_" and "-".'),
});

export const McpAccess = z.object({
  url: z
    .string()
    .trim()
    .max(2000)
    .refine(
      (url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ""),
      "The address must start with https:// or http://.",
    )
    .refine((url) => !URL.parse(url)?.username && !URL.parse(url)?.password, "Give the password as the token instead."),
  token: z
    .string()
    .trim()
    .regex(/^[ -~]{0,8000}$/, "A token is one line of ASCII.")
    .optional(),
  header: z
    .string()
    .trim()
    .regex(/^[\w-]{0,100}$/, "That is not a header's name.")
    .optional()
    .describe("Where the token goes, if not in `Authorization: Bearer`."),
});
export type McpAccess = z.infer<typeof McpAccess>;

const Scope = z.union([z.literal("all"), z.array(Repo).max(200)]).describe("The repositories whose tasks get it.");

export const McpServer = z.object({
  name: z.string(),
  origin: z.string(),
  repos: Scope,
  offered: z.array(z.string()).describe("Its tools, when it was last connected."),
  allowed: z.array(z.string()).describe("Those that agents may call."),
});
export type McpServer = z.infer<typeof McpServer>;

export const McpServerChange = z.object({
  access: McpAccess.optional().describe("Needed for a new server."),
  repos: Scope,
  allowed: z
    .array(z.string().max(200))
    .max(1000)
    .optional()
    .describe("For a new server, the default is the tools that it marks as read-only."),
});
export type McpServerChange = z.infer<typeof McpServerChange>;

const McpServers = z.object({ items: z.array(McpServer) });

export const knowledgeApi = {
  listNotes: {
    method: "GET",
    path: "/api/v1/notes",
    summary: "List the notes that tasks remember about repositories, latest first.",
    query: pageQuery(50, 200).extend({
      repo: Repo.optional(),
      task: TaskParams.shape.id.optional(),
      state: NoteState.optional(),
    }),
    response: page(Note),
  },
  addNote: {
    method: "POST",
    path: "/api/v1/notes",
    summary: "Write a note, which takes effect at once.",
    status: 201,
    body: z.object({ repo: Repo, text: NoteText }),
    response: Note,
  },
  decideNote: {
    method: "PUT",
    path: "/api/v1/notes/:noteId",
    summary: "Accept or reject a note, and change its text if one is given.",
    params: NoteParams,
    body: z.object({ state: NoteState.exclude(["proposed"]), text: NoteText.optional() }),
    response: Note,
  },
  deleteNote: {
    method: "DELETE",
    path: "/api/v1/notes/:noteId",
    summary: "Delete a note. Unlike a rejected one, it can then be proposed again.",
    params: NoteParams,
    response: z.object({}),
  },
  listMcpServers: {
    method: "GET",
    path: "/api/v1/mcp-servers",
    summary: "List the remote MCP servers. Their tokens and paths are never returned.",
    response: McpServers,
  },
  saveMcpServer: {
    method: "PUT",
    path: "/api/v1/mcp-servers/:name",
    summary: "Add or change a remote MCP server. One with new access is first asked for its tools.",
    params: ServerParams,
    body: McpServerChange,
    response: McpServer,
  },
  refreshMcpServer: {
    method: "POST",
    path: "/api/v1/mcp-servers/:name/refresh",
    summary: "Ask a remote MCP server for its tools again. New ones are not allowed yet.",
    params: ServerParams,
    response: McpServer,
  },
  deleteMcpServer: {
    method: "DELETE",
    path: "/api/v1/mcp-servers/:name",
    summary: "Remove a remote MCP server and its token.",
    params: ServerParams,
    response: z.object({}),
  },
} as const satisfies Record<string, Operation>;
