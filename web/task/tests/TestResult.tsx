import { useQuery } from "@tanstack/react-query";
import { hasEnded, type Proof, type Task, type Verdict } from "../../../protocol/task.ts";
import { client } from "../../api/client.ts";
import { proofOf } from "../../api/tasks.ts";
import { Callout, Problem, type Tone } from "../../ui/Callout.tsx";
import { VERDICTS } from "../../ui/facts.tsx";
import { DownloadLink } from "../DownloadLink.tsx";
import { Terminal } from "../Terminal.tsx";

const MEANINGS: Record<Verdict, string> = {
  passed: "Drydock ran the tests on the result itself, in a fresh container with no network.",
  no_worse: "Some tests fail, but each of them also fails without this change.",
  failed: "The test command fails on the result, in a fresh container with no network.",
  untested: "Drydock has no test result for this change.",
};

/** What needs attention comes first. */
const LISTS = [
  ["broke", "Broken", "danger"],
  ["removed", "Removed", "warning"],
  ["flaky", "Flaky", "warning"],
  ["stillFailing", "Still failing", "warning"],
  ["fixed", "Fixed", "success"],
  ["added", "Added", "success"],
] as const satisfies [keyof Proof, string, Tone][];

export function TestResult({ task }: { task: Task }) {
  const { result } = task;
  const proof = proofOf(task);
  if (!result?.commit || !proof) {
    return (
      <p className="empty">
        {hasEnded(task.status)
          ? "There were no changes to test."
          : "The verdict appears here once Drydock has run the tests."}
      </p>
    );
  }

  const { label, tone } = VERDICTS[proof.verdict];
  return (
    <div className="test-result panel-inset stack">
      <Callout tone={tone}>
        <p>
          <strong>{label}.</strong> {MEANINGS[proof.verdict]}
        </p>
      </Callout>
      {[...new Set(proof.warnings)].map((warning) => (
        <Callout key={warning} tone="warning">
          {warning}
        </Callout>
      ))}
      {LISTS.map(([key, title, tone]) => (
        <TestList key={key} title={title} tone={tone} tests={proof[key]} />
      ))}
      {proof.command && <TestLog id={task.id} commit={result.commit} proof={proof} />}
    </div>
  );
}

function TestList({ title, tone, tests }: { title: string; tone: Tone; tests: Proof["broke"] }) {
  if (tests.length === 0) return null;
  return (
    <details className="card" open={tests.length <= 10}>
      <summary className="card-heading">
        {title}{" "}
        <span className="badge" data-tone={tone}>
          {tests.length.toLocaleString("en")}
        </span>
      </summary>
      <ul>
        {[...new Set(tests.map(({ name }) => name))].map((name) => (
          <li key={name}>{name}</li>
        ))}
      </ul>
    </details>
  );
}

function TestLog({ id, commit, proof }: { id: string; commit: string; proof: Proof }) {
  const { data, error, refetch } = useQuery({
    queryKey: ["test-log", id, commit, proof.verdict],
    queryFn: async () => (await client.download(id, "test-log")).text(),
    gcTime: 0,
  });
  return (
    <section className="stack" aria-label="Test log">
      <div className="cluster spread">
        <p>
          <code>{proof.command}</code>
          {proof.exitCode !== null && <span className="muted"> exited with code {proof.exitCode}</span>}
        </p>
        <DownloadLink id={id} what="test-log">
          Download log
        </DownloadLink>
      </div>
      <Problem error={error} retry={() => void refetch()} />
      {data && (
        <div className="card">
          <Terminal text={data} fromEnd />
        </div>
      )}
    </section>
  );
}
