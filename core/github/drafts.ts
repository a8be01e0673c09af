import type { GitHubClient } from "./client.ts";

/** REST cannot move a pull request in or out of draft. */
export async function setDraft(client: GitHubClient, nodeId: string, draft: boolean): Promise<void> {
  const mutation = draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
  await client.graphql(`mutation ($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`, {
    id: nodeId,
  });
}
