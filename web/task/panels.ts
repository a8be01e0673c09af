import { queries } from "../api/client.ts";
import { taskQuery } from "../api/tasks.ts";
import { lazily } from "../ui/lazily.tsx";
import { prefetchDiff } from "./review/patches.ts";

export const Transcript = lazily(() => import("./transcript/Transcript.tsx"));
export const Changes = lazily(() => import("./review/Changes.tsx"));
export const TestResult = lazily(() => import("./tests/TestResult.tsx"));
export const Attempts = lazily(() => import("./attempts/Attempts.tsx"));

/** Fetches what a tab needs beside its task, and not after it. If that fails, the tab asks again and says why. */
export function preloadTask(id: string, tab: string | undefined): void {
  void queries.prefetchQuery(taskQuery(id));
  if (tab === undefined) Transcript.preload();
  if (tab !== "changes") return;
  Changes.preload();
  void prefetchDiff(id);
}
