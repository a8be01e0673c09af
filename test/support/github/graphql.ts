import { buildSchema, graphql } from "graphql";
import { z } from "zod";
import { hasRole, reading, signedIn, writing } from "./access.ts";
import { type Call, parse, Reply, type Routes } from "./http.ts";
import { DRAFTS_UNSUPPORTED } from "./pulls.ts";
import { REACTIONS, react } from "./reactions.ts";
import type { Node, Repository } from "./records.ts";
import { announce, isPull, lastEdits, recordEvent, threadsOf } from "./threads.ts";

/** The part of GitHub's schema that does what REST cannot. */
const schema = buildSchema(`
  scalar URI
  enum ReactionContent { ${Object.keys(REACTIONS).join(" ")} }
  type User { login: String! }
  type PullRequest implements Comment { lastEditedAt: String, id: ID!, number: Int!, isDraft: Boolean!, url: URI! }
  type Reaction { id: ID!, content: ReactionContent! }
  type Reactable { id: ID! }

  input ConvertPullRequestToDraftInput { pullRequestId: ID!, clientMutationId: String }
  input MarkPullRequestReadyForReviewInput { pullRequestId: ID!, clientMutationId: String }
  input AddReactionInput { subjectId: ID!, content: ReactionContent!, clientMutationId: String }
  type PullRequestPayload { pullRequest: PullRequest, clientMutationId: String }
  type AddReactionPayload { reaction: Reaction, subject: Reactable, clientMutationId: String }

  interface Comment { lastEditedAt: String }
  type Issue implements Comment { lastEditedAt: String }
  union IssueOrPullRequest = Issue | PullRequest
  type Repository { issueOrPullRequest(number: Int!): IssueOrPullRequest }

  type Query { viewer: User!, repository(owner: String!, name: String!): Repository }
  type Mutation {
    convertPullRequestToDraft(input: ConvertPullRequestToDraftInput!): PullRequestPayload
    markPullRequestReadyForReview(input: MarkPullRequestReadyForReviewInput!): PullRequestPayload
    addReaction(input: AddReactionInput!): AddReactionPayload
  }
`);

const Query = z.object({ query: z.string(), variables: z.record(z.string(), z.unknown()).nullish() });

type DraftArguments = { input: { pullRequestId: string } };
type ReactionArguments = { input: { subjectId: string; content: keyof typeof REACTIONS } };

export const graphqlRoutes: Routes = {
  // Failures come as 200 with `errors`.
  "POST /graphql": (call) => {
    const { query, variables } = parse(Query, call.body);
    const rootValue = {
      viewer: signedIn(call).user,
      repository: ({ owner, name }: { owner: string; name: string }) => ({
        issueOrPullRequest: ({ number }: { number: number }) => {
          const thread = threadsOf(reading({ ...call, params: { owner, repo: name } }, "issues")).find(
            (each) => each.number === number,
          );
          return (
            thread && { __typename: isPull(thread) ? "PullRequest" : "Issue", lastEditedAt: lastEdits.get(thread) }
          );
        },
      }),
      convertPullRequestToDraft: ({ input }: DraftArguments) => setDraft(call, input.pullRequestId, true),
      markPullRequestReadyForReview: ({ input }: DraftArguments) => setDraft(call, input.pullRequestId, false),
      addReaction: ({ input }: ReactionArguments) => addReaction(call, input),
    };
    return graphql({ schema, rootValue, source: query, variableValues: variables });
  },
};

function setDraft(call: Call, id: string, draft: boolean) {
  const { scene, node: pull } = writingNode(call, id, (repo) => repo.pulls, "pull_requests");
  if (draft && !scene.repo.allowsDrafts) throw new Error(DRAFTS_UNSUPPORTED);
  if (pull.draft !== draft) {
    pull.draft = draft;
    recordEvent(scene, pull, draft ? "convert_to_draft" : "ready_for_review");
    announce(scene, pull, draft ? "converted_to_draft" : "ready_for_review");
  }
  return { pullRequest: { id, number: pull.number, isDraft: draft, url: pull.html_url } };
}

function addReaction(call: Call, { subjectId, content }: ReactionArguments["input"]) {
  const subjects = (repo: Repository) => [
    ...threadsOf(repo),
    ...repo.comments,
    ...repo.reviews,
    ...repo.reviewComments,
  ];
  const { scene, node } = writingNode(call, subjectId, subjects, "issues", "pull_requests");
  const { reaction } = react(scene, node, REACTIONS[content]);
  return { reaction: { id: reaction.node_id, content }, subject: { id: subjectId } };
}

/** Finds a record by its global id, with the checks that REST makes on a path. */
function writingNode<T extends Node>(call: Call, id: string, among: (repo: Repository) => T[], ...scopes: string[]) {
  for (const repo of call.hub.repositories.values()) {
    const node = among(repo).find(({ node_id }) => node_id === id);
    if (!node || !hasRole(repo, call.actor, "read")) continue;
    try {
      const params = { owner: repo.info.owner.login, repo: repo.info.name };
      return { node, scene: writing({ ...call, params }, ...scopes) };
    } catch (error) {
      throw error instanceof Reply ? error.toError() : error;
    }
  }
  throw new Error(`Could not resolve to a node with the global id of '${id}'`);
}
