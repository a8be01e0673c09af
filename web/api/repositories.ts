import { queryOptions } from "@tanstack/react-query";
import { client } from "./client.ts";

export const repositoryDetailsQuery = queryOptions({
  queryKey: ["repositories", "list"],
  queryFn: async ({ signal }) => (await client.call("listRepositories", { signal })).items,
  // One may have been added on GitHub, or from the command line.
  refetchOnWindowFocus: true,
});

/** Their names alone. */
export const repositoriesQuery = queryOptions({
  ...repositoryDetailsQuery,
  select: (repositories) => repositories.map(({ name }) => name),
});

export function environmentPath(repo: string): string {
  return `/settings/repositories?${new URLSearchParams({ repo })}`;
}
