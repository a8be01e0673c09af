import { fetchLinks } from "../git/links.ts";
import type { Client, Prepared } from "../prepare/prepare.ts";
import type { Channel } from "./channel.ts";
import { sendLinks } from "./send-links.ts";

/** What a sandbox is made from. It names no job, so the pool can keep it. */
export type Place = Pick<Prepared, "worker" | "repository" | "snapshot" | "commits" | "environment">;

/** A snapshot serves other commits and branches than its own. Where it is all the same, this costs nothing. */
export async function checkOut(
  channel: Channel,
  place: Place & Partial<Pick<Prepared<Client>, "job">>,
  commit: string,
  signal: AbortSignal,
): Promise<void> {
  const { repository, snapshot, commits, job } = place;
  const { mirror } = repository;
  const { cut } = snapshot;
  const branch = commits.targetBranch === snapshot.branch ? undefined : commits.targetBranch;
  if (commit === snapshot.commit && !branch) return;
  const tags = commits.trustedCommit === snapshot.commit ? undefined : await mirror.tagsIn(commit, cut);
  await channel.sendObjects(mirror.pack(commit, { known: snapshot.commit, tags, cut }), signal);
  const holdings = await channel.call("checkout", { commit, branch, tags }, { signal });
  if (!holdings) return;

  const links = await fetchLinks(repository, commit, commits.trustedCommit, signal);
  for (const warning of links.warnings.filter((text) => !snapshot.warnings.includes(text))) {
    // A spare sandbox has nobody to tell, so it is given up.
    if (!job) throw new Error(warning);
    job.journal.notice("warning", warning);
  }
  const linked = await sendLinks(channel, links, holdings, signal);
  await channel.call("checkout", { commit, branch, tags, linked }, { signal });
}
