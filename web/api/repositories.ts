import { queryOptions } from "@tanstack/react-query";
import { client } from "./client.ts";

export const repositoriesQuery = queryOptions({
  queryKey: ["repositories"],
  queryFn: async ({ signal }) => (await client.call("listRepositories", { signal })).items.map(({ name }) => name),
});

export function environmentPath(repo: string): string {
  return `/environments?${new URLSearchParams({ repo })}`;
}
