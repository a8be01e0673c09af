import type { Prepared } from "../prepare/prepare.ts";
import type { Channel } from "./channel.ts";

/** What a sandbox is made from. It names no job, so the pool can keep it. */
export type Place = Pick<Prepared, "worker" | "repository" | "snapshot" | "commits" | "environment">;

/** A snapshot serves other commits and branches than its own. Where it is all the same, this costs nothing. */
export async function checkOut(channel: Channel, place: Place, commit: string, signal: AbortSignal): Promise<void> {
  const { repository, snapshot, commits } = place;
  const { mirror } = repository;
  const branch = commits.targetBranch === snapshot.branch ? undefined : commits.targetBranch;
  if (commit === snapshot.commit && !branch) return;
  const tags = commits.trustedCommit === snapshot.commit ? undefined : await mirror.tagsIn(commit);
  await channel.sendObjects(mirror.pack(commit, snapshot.commit, tags), signal);
  await channel.call("checkout", { commit, branch, tags }, { signal });
}
