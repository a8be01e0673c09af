import { createReadStream } from "node:fs";
import pLimit from "p-limit";
import type { Linked } from "../../protocol/channel.ts";
import { distinct } from "../git/lfs.ts";
import type { Links } from "../git/links.ts";
import type { Channel } from "./channel.ts";

const UPLOADS_AT_ONCE = 4;

/** Sends the submodules and LFS objects that a sandbox lacks. Returns what it needs to lay them out. */
export async function sendLinks(
  channel: Channel,
  { any, submodules, lfs }: Links,
  holdings: string[],
  signal: AbortSignal,
): Promise<Linked | null> {
  if (!any) return null;
  const held = new Set(holdings);
  for (const { mirror, commit } of submodules) {
    if (!held.has(commit)) await channel.sendObjects(mirror.pack(commit, { cut: [commit] }), signal);
  }
  const lacking = distinct(lfs.filter(({ oid, file }) => file && !held.has(oid)));
  await pLimit(UPLOADS_AT_ONCE).map(lacking, ({ file = "" }) => channel.upload("lfs", createReadStream(file), signal));
  return {
    submodules: submodules.map(({ path, commit }) => ({ path, commit })),
    lfs: lfs.map(({ path, id, oid }) => ({ path, id, oid })),
  };
}
