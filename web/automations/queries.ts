import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { client, queries } from "../api/client.ts";

/** A run that starts no task sends nothing over the socket. */
const POLL_MS = 10_000;

export const automationsQuery = queryOptions({
  queryKey: ["automations", "list"],
  queryFn: async ({ signal }) => (await client.call("listAutomations", { signal })).items,
  refetchInterval: POLL_MS,
});

export function automationQuery(automationId: string) {
  return queryOptions({
    queryKey: ["automations", "one", automationId],
    queryFn: ({ signal }) => client.call("getAutomation", { params: { automationId }, signal }),
    refetchInterval: POLL_MS,
  });
}

export function batchesQuery(automation: string | undefined) {
  return infiniteQueryOptions({
    queryKey: ["automations", "batches", automation],
    queryFn: ({ pageParam: cursor, signal }) => client.call("listBatches", { query: { automation, cursor }, signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    refetchInterval: POLL_MS,
  });
}

export async function refreshed<Value>(change: Promise<Value>): Promise<Value> {
  const value = await change;
  await queries.invalidateQueries({ queryKey: ["automations"] });
  return value;
}
