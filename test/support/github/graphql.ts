import { buildSchema, graphql } from "graphql";
import { z } from "zod";
import { signedIn, writing } from "./access.ts";
import { type Call, parse, Reply, type Routes } from "./http.ts";
import { DRAFTS_UNSUPPORTED } from "./pulls.ts";

/** The part of GitHub's schema that has no counterpart in REST. */
const schema = buildSchema(`
  scalar URI
  type User { login: String! }
  type PullRequest { id: ID!, number: Int!, isDraft: Boolean!, url: URI! }
  input ConvertPullRequestToDraftInput { pullRequestId: ID!, clientMutationId: String }
  input MarkPullRequestReadyForReviewInput { pullRequestId: ID!, clientMutationId: String }
  type PullRequestPayload { pullRequest: PullRequest, clientMutationId: String }

  type Query { viewer: User! }
  type Mutation {
    convertPullRequestToDraft(input: ConvertPullRequestToDraftInput!): PullRequestPayload
    markPullRequestReadyForReview(input: MarkPullRequestReadyForReviewInput!): PullRequestPayload
  }
`);

const Query = z.object({ query: z.string(), variables: z.record(z.string(), z.unknown()).nullish() });

type Input<Fields> = { input: Fields };

export const graphqlRoutes: Routes = {
  // Failures come as 200 with `errors`.
  "POST /graphql": (call) => {
    const { query, variables } = parse(Query, call.body);
    const rootValue = {
      viewer: signedIn(call).user,
      convertPullRequestToDraft: ({ input }: Input<{ pullRequestId: string }>) =>
        setDraft(call, input.pullRequestId, true),
      markPullRequestReadyForReview: ({ input }: Input<{ pullRequestId: string }>) =>
        setDraft(call, input.pullRequestId, false),
    };
    return graphql({ schema, rootValue, source: query, variableValues: variables });
  },
};

function setDraft(call: Call, id: string, draft: boolean) {
  for (const repo of call.hub.repositories.values()) {
    const pull = repo.pulls.find(({ node_id }) => node_id === id);
    if (!pull) continue;
    try {
      writing({ ...call, params: { owner: repo.info.owner.login, repo: repo.info.name } }, "pull_requests");
    } catch (error) {
      throw error instanceof Reply ? new Error((error.body as Error).message) : error;
    }
    if (draft && !repo.allowsDrafts) throw new Error(DRAFTS_UNSUPPORTED);
    pull.draft = draft;
    return { pullRequest: { id, number: pull.number, isDraft: draft, url: pull.html_url } };
  }
  throw new Error(`Could not resolve to a node with the global id of '${id}'`);
}
