import { GitMerge, GitPullRequest, GitPullRequestClosed } from "lucide-react";
import type { Task } from "../../protocol/task.ts";
import { ExternalLink } from "./ExternalLink.tsx";

const STATES = {
  open: { label: "Open", icon: GitPullRequest },
  closed: { label: "Closed", icon: GitPullRequestClosed },
  merged: { label: "Merged", icon: GitMerge },
};

/** A link to the task's pull request, if it has one, in the colours that GitHub gives its state. */
export function PullRequest({ task: { result, pullRequestState } }: { task: Task }) {
  if (!result?.pullRequestUrl) return null;
  const state = pullRequestState ?? "open";
  const { label, icon: Icon } = STATES[state];
  return (
    <ExternalLink className="fact pull-request" data-state={state} href={result.pullRequestUrl}>
      <Icon />
      <span className="for-readers">Pull request </span>#{/\d+$/.exec(result.pullRequestUrl)?.[0]}{" "}
      <span className="state">{label}</span>
    </ExternalLink>
  );
}
