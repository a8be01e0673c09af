// GitHub Actions. Each check is a workflow run of one job, which has the check run's id, as on GitHub.
import { z } from "zod";
import { reading, writing } from "./access.ts";
import { type Call, created, found, parse, Reply, type Routes, redirect, refusal } from "./http.ts";
import type { Hub } from "./hub.ts";
import { paged } from "./lists.ts";
import type { CheckRun, Repository } from "./records.ts";

export interface Check {
  name?: string;
  conclusion: "success" | "failure" | "cancelled" | "timed_out" | "skipped" | "neutral" | "action_required" | null;
  log?: string;
}

const LOG_LINK_MS = 60_000;

const NewCheck = z.object({
  name: z.string(),
  head_sha: z.string(),
  conclusion: z.enum(["success", "failure", "neutral"]),
  output: z.object({ title: z.string(), summary: z.string().max(65_535) }),
});

export const checkRoutes: Routes = {
  "POST /repos/{owner}/{repo}/check-runs": (call) => {
    const { hub, repo, actor } = writing(call, "checks");
    if (!actor.grant) throw refusal(403, "You must authenticate via a GitHub App.");
    const { head_sha, output, ...check } = parse(NewCheck, call.body);
    return created(Object.assign(reportCheck(hub, repo, head_sha, check), { output, app: { slug: actor.user.login } }));
  },

  "GET /repos/{owner}/{repo}/commits/{ref+}/check-runs": (call) => {
    const repo = reading(call, "checks");
    const sha = commitAt(repo, call.params.ref);
    const { check_name, status, filter = "latest" } = Object.fromEntries(call.url.searchParams);
    const runs = repo.checks.map(({ run }) => run).filter((run) => run.head_sha === sha);
    const wanted = runs
      .filter((run) => filter === "all" || run === runs.findLast(({ name }) => name === run.name))
      .filter((run) => (!check_name || run.name === check_name) && (!status || run.status === status));
    return paged(call, wanted.reverse(), "check_runs");
  },

  "GET /repos/{owner}/{repo}/check-runs/{id}": (call) => checkOf(call, reading(call, "checks")).run,

  "GET /repos/{owner}/{repo}/actions/runs/{id}/jobs": (call) => {
    const { checks } = reading(call, "actions");
    const { run } = found(checks.find(({ run }) => String(run.check_suite.id) === call.params.id));
    return paged(call, [asJob(run)], "jobs");
  },

  "GET /repos/{owner}/{repo}/actions/jobs/{id}": (call) => asJob(checkOf(call, reading(call, "actions")).run),

  "GET /repos/{owner}/{repo}/actions/jobs/{id}/logs": (call) => {
    const repo = reading(call, "actions");
    const { run } = checkOf(call, repo);
    return redirect(`${call.hub.url}/logs/${repo.info.full_name}/${run.id}?expires=${call.hub.now() + LOG_LINK_MS}`);
  },
};

export const logRoutes: Routes = {
  "GET /logs/{owner}/{repo}/{id}": (call) => {
    const { hub, params, url } = call;
    if (Number(url.searchParams.get("expires")) < hub.now()) return new Reply(403, "The link has expired.");
    return checkOf(call, found(hub.repository(`${params.owner}/${params.repo}`))).log;
  },
};

/** Starts a check on `ref` or, given a conclusion, ends it. */
export function reportCheck(hub: Hub, repo: Repository, ref: string, { name = "test", conclusion, log = "" }: Check) {
  const head_sha = commitAt(repo, ref);
  const pulls = repo.pulls.filter(({ head, state }) => head.sha === head_sha && state === "open");
  // A fork's pull request is not listed with its checks.
  const pull_requests = pulls
    .filter(({ head }) => head.repo === repo.info)
    .map(({ id, number, url, head, base }) => ({ id, number, url, head: { ...head }, base: { ...base } }));
  const head_branch = pulls[0]?.head.ref ?? [...repo.tips].find(([, tip]) => tip === head_sha)?.[0] ?? null;

  const started = repo.checks.find(({ run }) => run.head_sha === head_sha && run.name === name && !run.conclusion);
  const node = started?.run ?? hub.node("CR");
  const status: CheckRun["status"] = conclusion ? "completed" : "in_progress";
  const progress = { status, conclusion, head_sha, pull_requests };
  const app = { slug: "github-actions", name: "GitHub Actions" };
  const check_suite = { id: started?.run.check_suite.id ?? hub.node("CS").id, ...progress, head_branch, app };
  const html_url = `${repo.info.html_url}/actions/runs/${check_suite.id}/job/${node.id}`;
  const run = {
    started_at: hub.timestamp(),
    ...node,
    ...progress,
    name,
    app,
    check_suite,
    completed_at: conclusion && hub.timestamp(),
    url: `${repo.info.url}/check-runs/${node.id}`,
    html_url,
    details_url: html_url,
    output: { title: null, summary: null, text: null, annotations_count: 0 },
  };
  // As in a real log, each line starts with its time.
  const stamped = log.replace(/^(?=.)/gm, `${new Date(hub.now()).toISOString().replace("Z", "0000Z")} `);
  if (started) Object.assign(started, { run, log: stamped });
  else repo.checks.push({ run, log: stamped });

  const scene = { repo, user: hub.user("github-actions[bot]") };
  hub.webhooks.send(scene, "check_run", { action: conclusion ? "completed" : "created", check_run: run });
  if (conclusion) {
    const workflow_run = {
      ...check_suite,
      app: undefined,
      name,
      repository: repo.info,
      head_repository: pulls[0]?.head.repo ?? repo.info,
    };
    hub.webhooks.send(scene, "check_suite", { action: "completed", check_suite });
    hub.webhooks.send(scene, "workflow_run", { action: "completed", workflow_run });
  }
  return run;
}

export function commitAt(repo: Repository, ref = ""): string {
  try {
    return repo.git.head(ref);
  } catch {
    throw refusal(422, `No commit found for SHA: ${ref}`);
  }
}

function checkOf(call: Call, repo: Repository) {
  return found(repo.checks.find(({ run }) => String(run.id) === call.params.id));
}

function asJob({ id, node_id, name, head_sha, status, conclusion, check_suite }: CheckRun) {
  return {
    id,
    node_id,
    name,
    head_sha,
    status,
    conclusion,
    run_id: check_suite.id,
    head_branch: check_suite.head_branch,
  };
}
