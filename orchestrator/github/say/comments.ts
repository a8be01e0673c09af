import { type GitHubClient, splitName } from "../../../core/github/client.ts";
import { marker, postable } from "../../../core/github/markdown.ts";

export interface NewComment {
  repository: string;
  thread: number;
  /** Names the comment within its thread. */
  key: string;
  body: string;
}

/** Returns the comment's id. GitHub may have taken an earlier try and failed to say so, so a repeat looks first. */
export async function postComment(
  client: GitHubClient,
  { repository, thread, key, body }: NewComment,
  isRepeat: boolean,
): Promise<number> {
  const where = { ...splitName(repository), issue_number: thread };
  const text = postable(body, key);
  const earlier = isRepeat ? await client.paginate(client.issues.listComments, { ...where, per_page: 100 }) : [];
  const posted = earlier.find((comment) => comment.body?.trimEnd().endsWith(marker(key)));
  if (!posted) return (await client.issues.createComment({ ...where, body: text })).data.id;
  if (posted.body !== text)
    await client.issues.updateComment({ ...splitName(repository), comment_id: posted.id, body: text });
  return posted.id;
}
