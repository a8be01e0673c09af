import { queryOptions } from "@tanstack/react-query";
import type { ReviewFile } from "../../../protocol/review.ts";
import { client, queries } from "../../api/client.ts";
import { patchPath, readText } from "../../api/contents.ts";
import { FIRST_PAGE, firstPageQuery } from "./files.ts";

const LARGE = { lines: 1000, bytes: 100_000 };
const LOCK_FILE = /(\.lock|-lock\.(json|yaml)|(^|\/)go\.sum)$/;
/** Past this, a patch is for an editor and not for a page. */
const MOST_BYTES = 3_000_000;
const FILES_ON_A_SCREEN = 4;

export function whyClosed({ path, binary, additions, deletions, patchBytes }: ReviewFile): string | undefined {
  if (LOCK_FILE.test(path)) return "Lock file";
  return !binary && (additions + deletions > LARGE.lines || patchBytes > LARGE.bytes) ? "Large diff" : undefined;
}

/** It would bury the other files, if there are any. */
export function startsClosed(file: ReviewFile, files: number): boolean {
  return files > 1 && whyClosed(file) !== undefined;
}

export function whyUnshown({ binary, patchBytes }: ReviewFile): string | undefined {
  return binary ? "Binary file." : patchBytes > MOST_BYTES ? "Too large to show." : undefined;
}

export function patchQuery(id: string, { patchId }: ReviewFile) {
  return queryOptions({
    queryKey: ["patch", id, patchId],
    queryFn: ({ signal }) => readText(patchPath(id, patchId), signal),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 60_000,
  });
}

/** Fetches a diff's first screen without waiting to learn from the task which commit that is. */
export function prefetchDiff(id: string): Promise<void> {
  return queries.prefetchQuery({
    queryKey: ["first screen of the diff", id],
    staleTime: 1000,
    queryFn: async () => {
      const page = await client.call("listFiles", { params: { id }, query: { limit: FIRST_PAGE } });
      if (!page.commit) return null;
      void queries.prefetchQuery({ ...firstPageQuery({ id, commit: page.commit }, "base"), initialData: page });
      const shown = (file: ReviewFile) => !whyUnshown(file) && !startsClosed(file, page.items.length);
      for (const file of page.items.slice(0, FILES_ON_A_SCREEN).filter(shown))
        void queries.prefetchQuery(patchQuery(id, file));
      return null;
    },
  });
}
