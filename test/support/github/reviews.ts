import { z } from "zod";
import { reading, writing } from "./access.ts";
import { anchorAt, Place } from "./anchors.ts";
import { commentBody } from "./comments.ts";
import { byId, type Call, checkLengths, parse, type Routes, refusal } from "./http.ts";
import { paged } from "./lists.ts";
import type { Anchor, Pull, Review, ReviewComment } from "./records.ts";
import { numbered, type Scene } from "./threads.ts";

const STATES = { COMMENT: "COMMENTED", APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED" } as const;

const NewReview = z.object({
  commit_id: z.string().optional(),
  body: z.string().default(""),
  event: z.enum(["COMMENT", "APPROVE", "REQUEST_CHANGES"]).optional(),
  comments: z.array(Place.extend({ body: z.string() })).default([]),
});

export type Remark = Anchor & Pick<ReviewComment, "body" | "in_reply_to_id">;

export const reviewRoutes: Routes = {
  "GET /repos/{owner}/{repo}/pulls/{number}/reviews": (call) => paged(call, visibleReviews(call)),

  "GET /repos/{owner}/{repo}/pulls/{number}/reviews/{id}": (call) => byId(call, visibleReviews(call)),

  // This older call knows nothing of lines and sides.
  "GET /repos/{owner}/{repo}/pulls/{number}/reviews/{id}/comments": (call) => {
    const { id } = byId(call, visibleReviews(call));
    const comments = reading(call, "pull_requests")
      .reviewComments.filter((comment) => comment.pull_request_review_id === id)
      .map(({ line, side, start_line, original_line, original_start_line, ...rest }) => rest);
    return paged(call, comments);
  },

  "POST /repos/{owner}/{repo}/pulls/{number}/reviews": (call) => {
    const scene = writing(call, "pull_requests");
    const pull = numbered(call, scene.repo.pulls);
    const { commit_id = pull.head.sha, body, event, comments } = parse(NewReview, call.body);
    const state = event ? STATES[event] : "PENDING";
    checkLengths("PullRequestReview", { body });
    checkReview(scene, pull, { state, commit_id, isEmpty: !body.trim() && comments.length === 0 });
    // One bad place fails the whole review, and GitHub does not say which.
    const remarks = comments.map((comment) => {
      const anchor = anchorAt(scene.repo, pull, commit_id, comment);
      if (typeof anchor === "string") throw unprocessable(`Pull request review thread ${anchor}`);
      return { ...anchor, body: commentBody("PullRequestReviewComment", comment) };
    });
    return addReview(scene, pull, { state, body, commit_id }, remarks).review;
  },
};

export function addReview(
  scene: Scene,
  pull: Pull,
  fields: Pick<Review, "state" | "body" | "commit_id">,
  remarks: Remark[],
) {
  const { hub, repo, user } = scene;
  const { created_at, updated_at, ...authored } = hub.authored("PRR", repo, user);
  const html_url = `${pull.html_url}#pullrequestreview-${authored.id}`;
  const review: Review = { ...authored, ...fields, html_url, pull_request_url: pull.url };
  const comments = remarks.map((remark) => newComment(scene, pull, review, remark));
  repo.reviews.push(review);
  repo.reviewComments.push(...comments);

  if (review.state !== "PENDING") {
    review.submitted_at = pull.updated_at = created_at;
    // The webhook spells a review differently from the API.
    const submitted = { ...review, state: review.state.toLowerCase(), body: review.body || null };
    hub.webhooks.send(scene, "pull_request_review", { action: "submitted", review: submitted, pull_request: pull });
    for (const comment of comments) {
      hub.webhooks.send(scene, "pull_request_review_comment", { action: "created", comment, pull_request: pull });
    }
  }
  return { review, comments };
}

export function holdsCommit({ repo }: Scene, pull: Pull, commit: string): boolean {
  return repo.git.git("rev-list", `${pull.base.sha}..${pull.head.sha}`).split("\n").includes(commit);
}

function newComment({ hub, repo, user }: Scene, pull: Pull, review: Review, remark: Remark): ReviewComment {
  const authored = hub.authored("PRRC", repo, user);
  return {
    ...remark,
    ...authored,
    url: `${repo.info.url}/pulls/comments/${authored.id}`,
    html_url: `${pull.html_url}#discussion_r${authored.id}`,
    pull_request_url: pull.url,
    pull_request_review_id: review.id,
  };
}

/** A review without an `event` stays pending, and only its author sees it. */
function visibleReviews(call: Call): Review[] {
  const repo = reading(call, "pull_requests");
  const { url } = numbered(call, repo.pulls);
  return repo.reviews.filter(
    (review) => review.pull_request_url === url && (review.state !== "PENDING" || review.user === call.actor?.user),
  );
}

function checkReview(scene: Scene, pull: Pull, review: Pick<Review, "state" | "commit_id"> & { isEmpty: boolean }) {
  const { state, commit_id, isEmpty } = review;
  const own = scene.repo.reviews.filter((other) => other.user === scene.user && other.pull_request_url === pull.url);
  if (own.some((other) => other.state === "PENDING")) {
    throw unprocessable("User can only have one pending review per pull request");
  }
  if (!holdsCommit(scene, pull, commit_id)) throw unprocessable("The commitOID is not part of the pull request");
  if (pull.user === scene.user && (state === "APPROVED" || state === "CHANGES_REQUESTED")) {
    throw unprocessable(`Can not ${state === "APPROVED" ? "approve" : "request changes on"} your own pull request`);
  }
  if (isEmpty && (state === "COMMENTED" || state === "CHANGES_REQUESTED")) {
    throw unprocessable("You need to leave a comment indicating the requested changes.");
  }
}

/** Here `errors` holds plain strings, not objects. */
function unprocessable(reason: string) {
  return refusal(422, "Unprocessable Entity", [reason]);
}
