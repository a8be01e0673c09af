import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { Task } from "../../protocol/task.ts";
import { isAtRest } from "../../protocol/task-rules.ts";
import { client } from "./client.ts";

/** One attempt can move on without changing its task's phase, so they are asked for again while any works. */
const REFRESH_MS = 1500;

/** Best first. */
export function useAttempts({ id, attempts, status, startedAt, result }: Task) {
  return useQuery({
    queryKey: ["attempts", id, status, startedAt, result?.commit],
    queryFn: async ({ signal }) => (await client.call("listAttempts", { params: { id }, signal })).items,
    enabled: attempts > 1,
    placeholderData: keepPreviousData,
    refetchInterval: isAtRest(status) ? false : REFRESH_MS,
    gcTime: 0,
  });
}
