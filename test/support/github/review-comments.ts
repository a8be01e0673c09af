// Comments on the lines of a pull request, and the replies under them.
import { z } from "zod";
import { reading, requireRole, writing } from "./access.ts";
import { anchorAt, Place } from "./anchors.ts";
import { commentBody } from "./comments.ts";
import { byId, type Call, created, found, invalid, parse, type Reply, type Routes } from "./http.ts";
import { pagedComments } from "./lists.ts";
import type { Pull, Repository, ReviewComment } from "./records.ts";
import { addReview, holdsCommit, type Remark } from "./reviews.ts";
import { numbered, type Scene } from "./threads.ts";

const RESOURCE = "PullRequestReviewComment";

export const reviewCommentRoutes: Routes = {
  "GET /repos/{owner}/{repo}/pulls/comments": (call) => pagedComments(call, submitted(reading(call, "pull_requests"))),

  "GET /repos/{owner}/{repo}/pulls/comments/{id}": (call) => byId(call, submitted(reading(call, "pull_requests"))),

  "GET /repos/{owner}/{repo}/pulls/{number}/comments": (call) => {
    const repo = reading(call, "pull_requests");
    return pagedComments(call, submitted(repo, numbered(call, repo.pulls)));
  },

  "POST /repos/{owner}/{repo}/pulls/{number}/comments": (call) => {
    const { in_reply_to } = parse(z.object({ in_reply_to: z.int().optional() }), call.body);
    if (in_reply_to) return reply({ ...call, params: { ...call.params, id: String(in_reply_to) } });

    const scene = writing(call, "pull_requests");
    const pull = numbered(call, scene.repo.pulls);
    const { commit_id, ...place } = parse(Place.extend({ commit_id: z.string() }), call.body);
    const anchor = holdsCommit(scene, pull, commit_id)
      ? anchorAt(scene.repo, pull, commit_id, place)
      : "commit_id is not part of the pull request";
    if (typeof anchor === "string") throw invalid(RESOURCE, { message: `pull_request_review_thread.${anchor}` });
    return addLoneComment(scene, pull, { ...anchor, body: commentBody(RESOURCE, call.body) });
  },

  "POST /repos/{owner}/{repo}/pulls/{number}/comments/{id}/replies": reply,

  "PATCH /repos/{owner}/{repo}/pulls/comments/{id}": (call) => {
    const scene = writing(call, "pull_requests");
    const { hub, repo } = scene;
    const comment = byId(call, submitted(repo));
    if (comment.user !== scene.user) requireRole(repo, scene.actor, "write");
    const changes = { body: { from: comment.body } };
    Object.assign(comment, { body: commentBody(RESOURCE, call.body), updated_at: hub.timestamp() });
    const pull_request = found(repo.pulls.find(({ url }) => url === comment.pull_request_url));
    hub.webhooks.send(scene, "pull_request_review_comment", { action: "edited", comment, changes, pull_request });
    return comment;
  },
};

function reply(call: Call): Reply {
  const scene = writing(call, "pull_requests");
  const pull = numbered(call, scene.repo.pulls);
  const first = byId(call, submitted(scene.repo, pull));
  if (first.in_reply_to_id) {
    throw invalid(RESOURCE, { field: "in_reply_to", message: "Replies to replies are not supported." });
  }
  return addLoneComment(scene, pull, { ...first, in_reply_to_id: first.id, body: commentBody(RESOURCE, call.body) });
}

/** GitHub wraps a comment that comes alone in a review with no body, and announces both. */
function addLoneComment(scene: Scene, pull: Pull, remark: Remark): Reply {
  const { comments } = addReview(scene, pull, { state: "COMMENTED", body: "", commit_id: pull.head.sha }, [remark]);
  return created(comments[0]);
}

function submitted(repo: Repository, pull?: Pull): ReviewComment[] {
  const pending = repo.reviews.filter(({ state }) => state === "PENDING").map(({ id }) => id);
  return repo.reviewComments
    .filter((comment) => !pending.includes(comment.pull_request_review_id))
    .filter((comment) => !pull || comment.pull_request_url === pull.url);
}
