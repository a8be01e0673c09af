import { queryOptions, useMutation } from "@tanstack/react-query";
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
export function useSave<Input = void>(repo: string, change: (input: Input) => Promise<SavedEnvironment>) {
  return useMutation({
    mutationFn: change,
    onSuccess: (saved) => queries.setQueryData(savedQuery(repo).queryKey, saved),
  });
}
