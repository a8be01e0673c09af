import { queryOptions } from "@tanstack/react-query";
import type { SavedEnvironment } from "../../protocol/environments.ts";
import { client, queries } from "../api/client.ts";

export function savedQuery(repo: string) {
  return queryOptions({
    queryKey: ["environment", repo],
    queryFn: ({ signal }) => client.call("getEnvironment", { query: { repo }, signal }),
    // "Allow and retry" edits the settings from another page, and an old copy would undo that when saved.
    gcTime: 0,
  });
}

/** Each change answers with all that is saved afterwards. */
export async function saving(repo: string, change: Promise<SavedEnvironment>): Promise<void> {
  queries.setQueryData(savedQuery(repo).queryKey, await change);
}
