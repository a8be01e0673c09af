import { z } from "zod";
import { hasRole, reading, requireRole, writing } from "./access.ts";
import { created, parse, type Routes, refusal } from "./http.ts";
import { paged, sorted, updatedSince } from "./lists.ts";
import type { Thread } from "./records.ts";
import {
  announce,
  asIssue,
  editThread,
  newThread,
  numbered,
  recordEvent,
  type Scene,
  threadsOf,
  writingThread,
} from "./threads.ts";

const Labels = z.object({ labels: z.array(z.string()).default([]) });
const NewIssue = Labels.extend({ title: z.string(), body: z.string().nullish() });

export const issueRoutes: Routes = {
  "GET /repos/{owner}/{repo}/issues": (call) => {
    const { state = "open", labels } = Object.fromEntries(call.url.searchParams);
    const threads = threadsOf(reading(call, "issues"))
      .filter((thread) => state === "all" || thread.state === state)
      .filter((thread) => !labels || labels.split(",").every((name) => thread.labels.some(named(name))));
    return paged(call, sorted(call, updatedSince(call, threads), "desc").map(asIssue));
  },

  "POST /repos/{owner}/{repo}/issues": (call) => {
    const scene = writing(call, "issues");
    const { repo } = scene;
    const { title, body, labels } = parse(NewIssue, call.body);
    const fields = newThread(scene, "I", title, body);
    const path = `issues/${fields.number}`;
    const issue: Thread = { ...fields, url: `${repo.info.url}/${path}`, html_url: `${repo.info.html_url}/${path}` };
    repo.issues.push(issue);
    announce(scene, issue, "opened");
    // Without push access, labels are dropped in silence.
    if (hasRole(repo, scene.actor, "write")) for (const name of labels) addLabel(scene, issue, name);
    return created(issue);
  },

  // Newest first, and with no `since`.
  "GET /repos/{owner}/{repo}/issues/events": (call) => {
    const events = reading(call, "issues", "pull_requests").events;
    return paged(call, events.map((event) => ({ ...event, issue: asIssue(event.issue) })).reverse());
  },

  "GET /repos/{owner}/{repo}/issues/{number}/events": (call) => {
    const repo = reading(call, "issues", "pull_requests");
    const thread = numbered(call, threadsOf(repo));
    const events = repo.events.filter(({ issue }) => issue === thread).map(({ issue, ...event }) => event);
    return paged(call, events);
  },

  "GET /repos/{owner}/{repo}/issues/{number}": (call) =>
    asIssue(numbered(call, threadsOf(reading(call, "issues", "pull_requests")))),

  "PATCH /repos/{owner}/{repo}/issues/{number}": (call) => {
    const { thread, ...scene } = writingThread(call);
    editThread(scene, thread, call.body);
    return asIssue(thread);
  },

  "GET /repos/{owner}/{repo}/labels": (call) => paged(call, reading(call, "issues", "pull_requests").labels),

  "POST /repos/{owner}/{repo}/issues/{number}/labels": (call) => {
    const { thread, ...scene } = writingThread(call);
    requireRole(scene.repo, scene.actor, "triage");
    for (const name of parse(Labels, call.body).labels) addLabel(scene, thread, name);
    return thread.labels;
  },

  "DELETE /repos/{owner}/{repo}/issues/{number}/labels/{name}": (call) => {
    const { thread, ...scene } = writingThread(call);
    requireRole(scene.repo, scene.actor, "triage");
    const label = thread.labels.find(named(String(call.params.name)));
    if (!label) throw refusal(404, "Label does not exist");
    thread.labels = thread.labels.filter((other) => other !== label);
    recordEvent(scene, thread, "unlabeled", { name: label.name, color: label.color });
    announce(scene, thread, "unlabeled", { label });
    return thread.labels;
  },
};

function named(name: string) {
  return (label: { name: string }) => label.name.toLowerCase() === name.toLowerCase();
}

/** A label that the repository lacks is made on the spot. */
function addLabel(scene: Scene, thread: Thread, name: string): void {
  if (thread.labels.some(named(name))) return;
  const { labels } = scene.repo;
  const label = labels.find(named(name)) ?? { ...scene.hub.node("LA"), name, color: "ededed" };
  if (!labels.includes(label)) labels.push(label);
  thread.labels.push(label);
  recordEvent(scene, thread, "labeled", { name: label.name, color: label.color });
  announce(scene, thread, "labeled", { label });
}
