// Comments in the conversation of an issue or a pull request.
import { z } from "zod";
import { reading, requireRole, writing } from "./access.ts";
import { byId, type Call, checkLengths, created, found, invalid, noContent, parse, type Routes } from "./http.ts";
import { paged, pagedComments, updatedSince } from "./lists.ts";
import type { Comment } from "./records.ts";
import { asIssue, issueUrl, numbered, type Scene, threadsOf, writingThread } from "./threads.ts";

export const commentRoutes: Routes = {
  "GET /repos/{owner}/{repo}/issues/comments": (call) =>
    pagedComments(call, reading(call, "issues", "pull_requests").comments),

  "GET /repos/{owner}/{repo}/issues/comments/{id}": (call) =>
    byId(call, reading(call, "issues", "pull_requests").comments),

  "GET /repos/{owner}/{repo}/issues/{number}/comments": (call) => {
    const repo = reading(call, "issues", "pull_requests");
    const url = issueUrl(numbered(call, threadsOf(repo)));
    const comments = repo.comments.filter((comment) => comment.issue_url === url);
    return paged(call, updatedSince(call, comments));
  },

  "POST /repos/{owner}/{repo}/issues/{number}/comments": (call) => {
    const { thread, ...scene } = writingThread(call);
    const { hub, repo, user } = scene;
    const authored = hub.authored("IC", repo, user);
    const comment: Comment = {
      ...authored,
      body: commentBody("IssueComment", call.body),
      url: `${repo.info.url}/issues/comments/${authored.id}`,
      html_url: `${thread.html_url}#issuecomment-${authored.id}`,
      issue_url: issueUrl(thread),
    };
    repo.comments.push(comment);
    announceComment(scene, comment, "created");
    return created(comment);
  },

  "PATCH /repos/{owner}/{repo}/issues/comments/{id}": (call) => {
    const { scene, comment } = changingComment(call);
    const changes = { body: { from: comment.body } };
    Object.assign(comment, { body: commentBody("IssueComment", call.body), updated_at: call.hub.timestamp() });
    announceComment(scene, comment, "edited", { changes });
    return comment;
  },

  "DELETE /repos/{owner}/{repo}/issues/comments/{id}": (call) => {
    const { scene, comment } = changingComment(call);
    scene.repo.comments.splice(scene.repo.comments.indexOf(comment), 1);
    announceComment(scene, comment, "deleted");
    return noContent();
  },
};

export function commentBody(resource: string, input: unknown): string {
  const { body } = parse(z.object({ body: z.string() }), input);
  if (!body.trim()) throw invalid(resource, { field: "body", message: "Body cannot be blank" });
  checkLengths(resource, { body });
  return body;
}

/** Anyone with write access can change anyone's comment, so an edit's sender need not be its author. */
function changingComment(call: Call) {
  const scene = writing(call, "issues", "pull_requests");
  const comment = byId(call, scene.repo.comments);
  if (comment.user !== scene.user) requireRole(scene.repo, scene.actor, "write");
  return { scene, comment };
}

function announceComment(scene: Scene, comment: Comment, action: string, fields: object = {}): void {
  const { hub, repo } = scene;
  const thread = found(threadsOf(repo).find((candidate) => issueUrl(candidate) === comment.issue_url));
  thread.comments = repo.comments.filter(({ issue_url }) => issue_url === comment.issue_url).length;
  thread.updated_at = hub.timestamp();
  hub.webhooks.send(scene, "issue_comment", { action, issue: asIssue(thread), comment, ...fields });
}
