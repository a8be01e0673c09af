// What issues and pull requests have in common. To GitHub, every pull request is an issue too.
import { z } from "zod";
import { requireRole, writing } from "./access.ts";
import { type Call, checkLengths, found, invalid, parse } from "./http.ts";
import type { Hub } from "./hub.ts";
import type { IssueEvent, Pull, Repository, Thread, User } from "./records.ts";

/** Who is doing something, and where. */
export interface Scene {
  hub: Hub;
  repo: Repository;
  user: User;
}

/** Only GraphQL tells when a description was edited. */
export const lastEdits = new WeakMap<Thread, string>();

export const isPull = (thread: Thread): thread is Pull => "head" in thread;
export const threadsOf = (repo: Repository): Thread[] => [...repo.issues, ...repo.pulls];
export const issueUrl = (thread: Thread) => (isPull(thread) ? thread.issue_url : thread.url);

/** The one that the path's `{number}` names. */
export function numbered<T extends Thread>(call: Call, threads: T[]): T {
  return found(threads.find(({ number }) => String(number) === call.params.number));
}

/** The issue or pull request in the path, for a token that may write to it. */
export function writingThread(call: Call) {
  const scene = writing(call, "issues", "pull_requests");
  const thread = numbered(call, threadsOf(scene.repo));
  if (!isPull(thread)) writing(call, "issues");
  return { ...scene, thread };
}

export function newThread({ hub, repo, user }: Scene, prefix: string, title: string, body?: string | null) {
  if (!title.trim()) throw invalid("Issue", { field: "title", code: "missing_field" });
  checkLengths("Issue", { title, body });
  const number = threadsOf(repo).length + 1;
  const fields = { number, title, body: body || null, labels: [], comments: 0, closed_at: null };
  return { ...hub.authored(prefix, repo, user), ...fields, state: "open" as const };
}

/** A thread as the issue calls show it. Only `pull_request` tells a pull request from an issue. */
export function asIssue(thread: Thread) {
  if (!isPull(thread)) return thread;
  const { head, base, issue_url, mergeable, mergeable_state, merged, merged_at, merged_by, merge_commit_sha, ...rest } =
    thread;
  return { ...rest, url: issue_url, pull_request: { url: thread.url, html_url: thread.html_url, merged_at } };
}

/** Marks a thread as changed, and sends the webhook of its kind. */
export function announce(scene: Scene, thread: Thread, action: string, fields: object = {}): void {
  thread.updated_at = scene.hub.timestamp();
  const [event, subject] = isPull(thread)
    ? ["pull_request", { number: thread.number, pull_request: thread }]
    : ["issues", { issue: thread }];
  scene.hub.webhooks.send(scene, event, { action, ...subject, ...fields });
}

export function recordEvent({ hub, repo, user }: Scene, issue: Thread, event: string, label?: IssueEvent["label"]) {
  repo.events.push({ ...hub.node("E"), event, actor: user, created_at: hub.timestamp(), label, issue });
}

export function setState(scene: Scene, thread: Thread, state: Thread["state"]): void {
  if (thread.state === state) return;
  thread.state = state;
  thread.closed_at = state === "closed" ? scene.hub.timestamp() : null;
  const action = state === "closed" ? "closed" : "reopened";
  recordEvent(scene, thread, action);
  announce(scene, thread, action);
}

// There is no `draft` here: GitHub ignores it, and only GraphQL changes it.
const ThreadChanges = z.object({
  title: z.string().optional(),
  body: z.string().nullish(),
  state: z.enum(["open", "closed"]).optional(),
});

export function editThread(scene: ReturnType<typeof writing>, thread: Thread, input: unknown): void {
  if (thread.user !== scene.user) requireRole(scene.repo, scene.actor, "write");
  const { state, ...text } = parse(ThreadChanges, input);
  checkLengths("Issue", text);
  if (state === "open" && isPull(thread) && thread.merged) {
    throw invalid("PullRequest", { field: "state", message: "state cannot be changed. The pull request is merged." });
  }
  const changed = (["title", "body"] as const).filter((field) => field in text && text[field] !== thread[field]);
  const changes = Object.fromEntries(changed.map((field) => [field, { from: thread[field] ?? "" }]));
  Object.assign(thread, text);
  if (changed.includes("body")) lastEdits.set(thread, scene.hub.timestamp());
  if (changed.includes("title")) recordEvent(scene, thread, "renamed");
  if (changed.length > 0) announce(scene, thread, "edited", { changes });
  if (state) setState(scene, thread, state);
}
