import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { RequestError } from "../../../protocol/request.ts";
import type { ReviewFile } from "../../../protocol/review.ts";
import { client } from "../../api/client.ts";
import type { Origin } from "../shown.ts";

const FIRST_PAGE = 100;
const PAGE = 1000;

export type Since = "base" | "run";

export interface Source extends Origin {
  commit: string;
}

interface Listing {
  commit: string;
  since: Since;
  files: ReviewFile[];
  filesSinceRun: number;
}

/**
 * The files of a result. A short first page is shown while the rest is read, and the list of an older checkpoint stays
 * until that of the newer one is whole.
 */
export function useFiles({ id, attempt, commit }: Source, since: Since) {
  const read = (cursor: string | undefined, limit: number, signal: AbortSignal) =>
    client.call("listFiles", { params: { id }, query: { attempt, commit, since, cursor, limit }, signal });
  const options = {
    staleTime: Number.POSITIVE_INFINITY,
    structuralSharing: false,
    gcTime: 0,
    // The news of a newer result is on its way, and will put another query in this one's place.
    retry: (failures: number, error: Error) =>
      failures < (error instanceof RequestError && error.status === 409 ? 3 : 1),
  };

  const first = useQuery({
    ...options,
    queryKey: ["files", id, attempt, commit, since],
    queryFn: ({ signal }) => read(undefined, FIRST_PAGE, signal),
  });
  const start = first.data && { commit, since, files: first.data.items, filesSinceRun: first.data.filesSinceRun };

  const whole = useQuery({
    ...options,
    queryKey: ["files", id, attempt, commit, since, "whole"],
    enabled: start !== undefined,
    placeholderData: keepPreviousData,
    queryFn: async ({ signal }): Promise<Listing | undefined> => {
      const files = [...(start?.files ?? [])];
      for (let cursor = first.data?.nextCursor; cursor; ) {
        const page = await read(cursor, PAGE, signal);
        files.push(...page.items);
        cursor = page.nextCursor;
      }
      return start && { ...start, files: first.data?.nextCursor ? files : start.files };
    },
  });

  return {
    listing: whole.data ?? start,
    error: first.error ?? whole.error,
    retry: () => void (first.error ? first : whole).refetch(),
  };
}
