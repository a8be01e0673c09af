// Commit statuses: how CI services other than Actions report.
import { z } from "zod";
import { reading, requireRole, writing } from "./access.ts";
import { commitAt } from "./checks.ts";
import { type Call, created, parse, type Routes } from "./http.ts";
import { paged } from "./lists.ts";
import type { CommitStatus } from "./records.ts";

export const NewStatus = z.object({
  state: z.enum(["pending", "success", "failure", "error"]),
  context: z.string().default("default"),
  description: z.string().max(140).nullable().default(null),
  target_url: z.url().nullable().default(null),
});

export const statusRoutes: Routes = {
  "POST /repos/{owner}/{repo}/statuses/{sha}": (call) => {
    const scene = writing(call, "statuses");
    const { hub, repo, user } = scene;
    requireRole(repo, scene.actor, "write");
    const sha = commitAt(repo, call.params.sha);
    const times = { created_at: hub.timestamp(), updated_at: hub.timestamp() };
    const status = { ...hub.node("SC"), ...parse(NewStatus, call.body), ...times };
    repo.statuses.push({ sha, status });
    const branches = [...repo.tips].filter(([, tip]) => tip === sha).map(([name]) => ({ name, commit: { sha } }));
    hub.webhooks.send(scene, "status", { ...status, sha, name: repo.info.full_name, commit: { sha }, branches });
    return created({ ...status, creator: user });
  },

  "GET /repos/{owner}/{repo}/commits/{ref+}/statuses": (call) => paged(call, newestFirst(call).all),

  "GET /repos/{owner}/{repo}/commits/{ref+}/status": (call) => {
    const { sha, all } = newestFirst(call);
    const statuses = all.filter((status) => status === all.find(({ context }) => context === status.context));
    return { sha, state: combinedState(statuses), total_count: statuses.length, statuses };
  },
};

function newestFirst(call: Call) {
  const repo = reading(call, "statuses");
  const sha = commitAt(repo, call.params.ref);
  const all = repo.statuses.filter((entry) => entry.sha === sha).map(({ status }) => status);
  return { sha, all: all.reverse() };
}

/** A commit with no statuses at all is "pending", for ever. */
function combinedState(statuses: CommitStatus[]): string {
  if (statuses.some(({ state }) => state === "failure" || state === "error")) return "failure";
  return statuses.length > 0 && statuses.every(({ state }) => state === "success") ? "success" : "pending";
}
