import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { RequestError } from "../../../protocol/request.ts";
import type { ReviewFile } from "../../../protocol/review.ts";
import { client } from "../../api/client.ts";
import type { Origin } from "../shown.ts";

export const FIRST_PAGE = 100;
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

const OPTIONS = {
  staleTime: Number.POSITIVE_INFINITY,
  gcTime: 10_000,
  structuralSharing: false,
  // After a 409 the news of a newer result is on its way, and will put another query in this one's place.
  retry: (failures: number, error: Error) => failures < (error instanceof RequestError && error.status === 409 ? 3 : 1),
};

function readPage({ id, attempt, commit }: Source, since: Since, signal: AbortSignal, cursor?: string) {
  const query = { attempt, commit, since, cursor, limit: cursor ? PAGE : FIRST_PAGE };
  return client.call("listFiles", { params: { id }, query, signal });
}

export function firstPageQuery(source: Source, since: Since) {
  return queryOptions({
    ...OPTIONS,
    queryKey: ["files", source, since],
    queryFn: ({ signal }) => readPage(source, since, signal),
  });
}

/**
 * The files of a result. A short first page is shown while the rest is read, and the list of an older checkpoint stays
 * until that of the newer one is whole.
 */
export function useFiles(source: Source, since: Since) {
  const first = useQuery(firstPageQuery(source, since));
  const start = first.data && {
    commit: source.commit,
    since,
    files: first.data.items,
    filesSinceRun: first.data.filesSinceRun,
  };

  const whole = useQuery({
    ...OPTIONS,
    queryKey: ["files", source, since, "whole"],
    enabled: start !== undefined,
    placeholderData: keepPreviousData,
    queryFn: async ({ signal }): Promise<Listing | undefined> => {
      let files = start?.files ?? [];
      for (let cursor = first.data?.nextCursor; cursor; ) {
        const page = await readPage(source, since, signal, cursor);
        files = files.concat(page.items);
        cursor = page.nextCursor;
      }
      return start && { ...start, files };
    },
  });

  return {
    listing: whole.data ?? start,
    error: first.error ?? whole.error,
    retry: () => void (first.error ? first : whole).refetch(),
  };
}
