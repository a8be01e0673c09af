import { z } from "zod";
import { reading, writing } from "./access.ts";
import { byId, type Call, noContent, parse, Reply, type Routes } from "./http.ts";
import { paged } from "./lists.ts";
import type { Node, Reaction, Repository } from "./records.ts";
import { numbered, type Scene, threadsOf } from "./threads.ts";

/** REST's names, by GraphQL's. */
export const REACTIONS = {
  THUMBS_UP: "+1",
  THUMBS_DOWN: "-1",
  LAUGH: "laugh",
  HOORAY: "hooray",
  CONFUSED: "confused",
  HEART: "heart",
  ROCKET: "rocket",
  EYES: "eyes",
} as const;

const NewReaction = z.object({ content: z.enum(Object.values(REACTIONS)) });

// Reviews are missing on purpose: only GraphQL can react to one.
export const reactionRoutes: Routes = {
  ...routesFor("issues/comments/{id}", "issues", (call, repo) => byId(call, repo.comments)),
  ...routesFor("pulls/comments/{id}", "pull_requests", (call, repo) => byId(call, repo.reviewComments)),
  ...routesFor("issues/{number}", "issues", (call, repo) => numbered(call, threadsOf(repo))),
};

export function reactionsTo(repo: Repository, subject: Node): Reaction[] {
  return repo.reactions.get(subject.node_id) ?? [];
}

/** The same reaction from the same account counts once. */
export function react({ hub, repo, user }: Scene, subject: Node, content: string) {
  const reactions = reactionsTo(repo, subject);
  const earlier = reactions.find((reaction) => reaction.user === user && reaction.content === content);
  const reaction = earlier ?? { ...hub.node("REA"), user, content, created_at: hub.timestamp() };
  if (!earlier) repo.reactions.set(subject.node_id, [...reactions, reaction]);
  return { reaction, isNew: !earlier };
}

function routesFor(subjectPath: string, scope: string, subjectOf: (call: Call, repo: Repository) => Node): Routes {
  const path = `/repos/{owner}/{repo}/${subjectPath}/reactions`;
  return {
    [`GET ${path}`]: (call) => {
      const repo = reading(call, scope);
      return paged(call, reactionsTo(repo, subjectOf(call, repo)));
    },

    [`POST ${path}`]: (call) => {
      const scene = writing(call, scope);
      const { reaction, isNew } = react(scene, subjectOf(call, scene.repo), parse(NewReaction, call.body).content);
      return new Reply(isNew ? 201 : 200, reaction);
    },

    [`DELETE ${path}/{reaction}`]: (call) => {
      const { repo } = writing(call, scope);
      const subject = subjectOf(call, repo);
      const others = reactionsTo(repo, subject).filter(({ id }) => String(id) !== call.params.reaction);
      repo.reactions.set(subject.node_id, others);
      return noContent();
    },
  };
}
