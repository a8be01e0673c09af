import type { Core } from "../../../core/core.ts";
import { type GitHubClient, splitName } from "../../../core/github/client.ts";
import type { Subject, Write } from "../../../core/github/outbox.ts";
import { sendCheck } from "./check.ts";
import { postComment } from "./comments.ts";
import { sendReport } from "./report.ts";
import { sendReplies } from "./reviews.ts";

/** Makes one write to GitHub. Each can be repeated without posting anything twice. */
export async function send(core: Core, write: Write, isRepeat: boolean): Promise<void> {
  switch (write.type) {
    case "eyes":
      return react(await core.github.client(write.repository, "converse"), write.repository, write.subject);
    case "comment":
      return void (await postComment(await core.github.client(write.repository, "converse"), write, isRepeat));
    case "report":
      return sendReport(core, write.reportId, isRepeat);
    case "replies":
      return sendReplies(core, write.runId, isRepeat);
    case "check":
      return sendCheck(core, write.resultId, write.commit);
  }
}

async function react(client: GitHubClient, repository: string, subject: Subject): Promise<void> {
  const eyes = { ...splitName(repository), content: "eyes" } as const;
  if (subject.kind === "review") {
    await client.graphql(
      "mutation ($id: ID!) { addReaction(input: { subjectId: $id, content: EYES }) { clientMutationId } }",
      { id: subject.nodeId },
    );
  } else if (subject.kind === "issue") await client.reactions.createForIssue({ ...eyes, issue_number: subject.id });
  else if (subject.kind === "comment")
    await client.reactions.createForIssueComment({ ...eyes, comment_id: subject.id });
  else await client.reactions.createForPullRequestReviewComment({ ...eyes, comment_id: subject.id });
}
