import { sharedUrl } from "../../../core/config.ts";
import type { Core } from "../../../core/core.ts";
import { splitName } from "../../../core/github/client.ts";
import { postable } from "../../../core/github/markdown.ts";
import { proofMarkdown, warningsMarkdown } from "../../../core/github/proof-markdown.ts";
import { proofOf } from "../../../core/tasks/proof.ts";
import { shorten } from "../../../core/text.ts";

export const CHECK_NAME = "Drydock proof";

const CONCLUSIONS = { passed: "success", no_worse: "neutral", untested: "neutral", failed: "failure" } as const;

/** Shows a proof on the commit whose files it was made on. Only an App can make check runs, so a token sets a status. */
export async function sendCheck({ db, config, github }: Core, resultId: string, commit: string): Promise<void> {
  const include = { attempt: { include: { run: { include: { task: { include: { repository: true } } } } } } };
  const result = await db.result.findUniqueOrThrow({ where: { id: resultId }, include });
  const { task } = result.attempt.run;
  const proof = proofOf(result);
  const client = await github.client(task.repository.name, "converse");
  const where = splitName(task.repository.name);
  const url = sharedUrl(config, `/tasks/${task.id}`);
  // Statuses refuse characters outside the basic plane.
  const title = shorten(
    proof.summary.replace(/[^\p{L}\p{N}\p{P} ]|[\u{10000}-\u{10FFFF}]/gu, "") || proof.verdict,
    140,
  );

  if (!(await github.actsAsApp(task.repository.name))) {
    if (proof.verdict === "untested") return;
    const state = proof.verdict === "failed" ? "failure" : "success";
    await client.repos.createCommitStatus({
      ...where,
      sha: commit,
      context: CHECK_NAME,
      state,
      description: title,
      target_url: url,
    });
    return;
  }
  const summary = postable([warningsMarkdown(proof), proofMarkdown(proof, commit, "")].join("\n\n").trim(), "proof");
  const conclusion = CONCLUSIONS[proof.verdict];
  await client.checks.create({
    ...where,
    name: CHECK_NAME,
    head_sha: commit,
    status: "completed",
    conclusion,
    details_url: url,
    output: { title, summary },
  });
}
