import type { UseQueryResult } from "@tanstack/react-query";
import useLocalStorageState from "use-local-storage-state";
import type { MergeMethod, PullRequest } from "../../../protocol/review.ts";
import type { Result } from "../../../protocol/task.ts";
import { client } from "../../api/client.ts";
import { noteChange } from "../../api/live.ts";
import { Callout, Problem } from "../../ui/Callout.tsx";
import { Confirm } from "../../ui/Confirm.tsx";
import { Select } from "../../ui/Field.tsx";
import { LineCounts, VerdictBadge } from "../../ui/facts.tsx";
import { count, shortCommit } from "../../ui/format.ts";
import { isWritten } from "../review/comments.ts";
import { useComments, useViewed } from "../review/drafts.ts";
import { useFiles } from "../review/files.ts";

const METHODS: Record<MergeMethod, string> = {
  squash: "Squash and merge",
  merge: "Create a merge commit",
  rebase: "Rebase and merge",
};

interface Props {
  id: string;
  seen: Result;
  pull: UseQueryResult<PullRequest>;
  onClose: () => void;
}

export default function MergeDialog({
  id,
  seen: { commit, diff, proof },
  pull: { data: pull, error },
  onClose,
}: Props) {
  const unsent = useComments(id).comments.filter(isWritten).length;
  const viewed = useViewed(id);
  const { listing } = useFiles({ id, commit: commit ?? "" }, "base");
  const changed = listing?.files.filter((file) => viewed.of(file) === "changed").length ?? 0;
  const [favourite, setFavourite] = useLocalStorageState<MergeMethod>("drydock.merge-method");
  const methods = pull?.methods ?? [];
  const method = methods.find((one) => one === favourite) ?? methods[0];

  const details = (
    <>
      <p className="cluster">
        <code>{shortCommit(commit ?? "")}</code>
        {count(diff.files, "file")}
        <LineCounts {...diff} />
        <VerdictBadge verdict={proof.verdict} />
      </p>
      {unsent > 0 && (
        <Callout tone="warning">You have {count(unsent, "comment")} that the agent has not been sent.</Callout>
      )}
      {changed > 0 && (
        <Callout tone="warning">
          {count(changed, "file")} changed after you viewed {changed > 1 ? "them" : "it"}.
        </Callout>
      )}
      {pull?.obstacle && <Callout tone="danger">{pull.obstacle}</Callout>}
      {method && !pull?.obstacle && (
        <Select
          label="Method"
          value={method}
          options={methods.map((one) => [one, METHODS[one]])}
          onChange={setFavourite}
        />
      )}
      <Problem error={error} />
    </>
  );
  return (
    <Confirm
      title={pull ? `Merge #${pull.number} into ${pull.base}` : "Merge the pull request"}
      verb="Merge"
      disabled={!pull || pull.obstacle !== null}
      details={details}
      call={() =>
        client.call("mergePullRequest", { params: { id }, body: { commit: commit ?? "", method } }).then(noteChange)
      }
      onClose={onClose}
    />
  );
}
