import type { Prepared } from "../prepare/prepare.ts";
import type { Channel } from "./channel.ts";

/** Moves a sandbox that was started from the snapshot to another commit. */
export async function checkOut(
  channel: Channel,
  { repository, snapshot }: Pick<Prepared, "repository" | "snapshot">,
  commit: string,
  signal: AbortSignal,
): Promise<void> {
  await channel.sendObjects(repository.mirror.pack(commit, snapshot.commit), signal);
  await channel.call("checkout", { commit }, { signal });
}
