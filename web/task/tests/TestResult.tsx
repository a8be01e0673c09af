import "./tests.css";
import { useQuery } from "@tanstack/react-query";
import type { Proof, Task } from "../../../protocol/task.ts";
import { isAtRest } from "../../../protocol/task-rules.ts";
import { client } from "../../api/client.ts";
import { isCheck, proofOf, warningsOf } from "../../api/tasks.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Callout, Problem } from "../../ui/Callout.tsx";
import { VERDICTS } from "../../ui/facts.tsx";
import { shortCommit } from "../../ui/format.ts";
import { DownloadLink } from "../DownloadLink.tsx";
import { Output } from "../Output.tsx";
import type { Origin, Shown } from "../shown.ts";
import { Checks } from "./Checks.tsx";
import { TestLists } from "./TestLists.tsx";

export default function TestResult({ task, shown }: { task: Task; shown: Shown }) {
  const proof = proofOf(shown);
  if (!proof) {
    const nothing = isCheck(task) ? "The check ended before the tests ran." : "There were no changes to test.";
    return (
      <p className="empty">
        {isAtRest(shown.status) ? nothing : "The verdict appears here once Drydock has run the tests."}
      </p>
    );
  }

  const { label, tone } = VERDICTS[proof.verdict];
  const warnings = warningsOf(proof);
  return (
    <div className="test-result panel-scroll panel-inset stack">
      <Callout tone={tone}>
        <p>
          <strong>{label}.</strong> {proof.summary}
        </p>
        <Scope proof={proof} />
      </Callout>
      {warnings.length > 0 && (
        <Callout tone="warning">
          {warnings.map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </Callout>
      )}
      <TestLists origin={shown} proof={proof} />
      <Checks checks={proof.checks} />
      {(proof.command || proof.checks.length > 0) && <TestLog origin={shown} proof={proof} />}
    </div>
  );
}

/** What the proof is about, and how far it goes. */
function Scope({ proof: { commit, command, partial, perTest } }: { proof: Proof }) {
  if (!commit || !command) return null;
  return (
    <p className="cluster muted">
      <span>
        Drydock ran the tests on <code title={commit}>{shortCommit(commit)}</code>, in a fresh container with no
        network.
      </span>
      {partial && <Badge title="Only the tests for the changed files ran.">Partial</Badge>}
      {!perTest && <Badge title="There were no results for single tests.">Exit code only</Badge>}
    </p>
  );
}

function TestLog({ origin, proof }: { origin: Origin; proof: Proof }) {
  const { id, attempt } = origin;
  const { data, error, refetch } = useQuery({
    queryKey: ["test-log", id, attempt, proof.commit, proof.verdict],
    queryFn: async () => (await client.download(id, "test-log", { attempt })).text(),
    gcTime: 0,
  });
  return (
    <section className="stack" aria-label="Test log">
      <div className="cluster spread">
        <p>
          <code>{proof.command}</code>
          {proof.exitCode !== null && <span className="muted"> exited with code {proof.exitCode}</span>}
        </p>
        <DownloadLink from={origin} what="test-log">
          Download log
        </DownloadLink>
      </div>
      <Problem error={error} retry={refetch} />
      {data && (
        <div className="card">
          <Output text={data} fromEnd />
        </div>
      )}
    </section>
  );
}
