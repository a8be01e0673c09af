import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import type { Note } from "../../../protocol/api/knowledge.ts";
import { client, queries } from "../../api/client.ts";

export interface NoteFilter {
  repo?: string;
  task?: string;
  state?: Note["state"];
}

export function notesQuery(filter: NoteFilter) {
  return infiniteQueryOptions({
    queryKey: ["notes", filter],
    queryFn: ({ pageParam: cursor, signal }) => client.call("listNotes", { query: { ...filter, cursor }, signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
  });
}

export function refreshNotes(): Promise<void> {
  return queries.invalidateQueries({ queryKey: ["notes"] });
}

export const serversQuery = queryOptions({
  queryKey: ["mcp servers"],
  queryFn: async ({ signal }) => (await client.call("listMcpServers", { signal })).items,
});

export function refreshServers(): Promise<void> {
  return queries.invalidateQueries(serversQuery);
}
