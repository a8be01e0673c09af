import { sharedUrl } from "../../core/config.ts";
import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import { disarm, MAX_BODY_LENGTH, safeMarkdown } from "../../core/github/markdown.ts";
import { proofMarkdown, warningsMarkdown } from "../../core/github/proof-markdown.ts";
import { proofOf } from "../../core/tasks/proof.ts";
import { endOfTestLog } from "../verify/feedback.ts";

const LOG_EXCERPT_LENGTH = 4000;
/** Leaves room for the proof, and for what people add to the description. */
const MAX_SUMMARIES_LENGTH = 30_000;
const MAX_FOLLOW_UPS = 20;

const OURS = /<!-- drydock:(\w+) -->[\s\S]*<!-- \/drydock -->/;

/** The title, and Drydock's part of the description, between markers by which it is found again. */
export async function describe(
  { db, config }: Core,
  task: Row.Task,
  result: Row.Result,
  ciHeld: boolean,
): Promise<{ title: string; body: string }> {
  const [first = result, ...later] = await accountsOf(db, result);
  const summaries = [first, ...later.slice(-MAX_FOLLOW_UPS)].map(({ summary }) => summary);
  const share = Math.floor(MAX_SUMMARIES_LENGTH / summaries.length);
  const proof = proofOf(result);
  const previous = task.previousId ? await db.task.findUnique({ where: { id: task.previousId } }) : null;
  const follows = task.origin === "issue" ? previous?.pullNumber : (task.thread ?? previous?.pullNumber);
  const taskUrl = sharedUrl(config, `/tasks/${task.id}`);

  const body = [
    `<!-- drydock:${proof.verdict} -->`,
    warningsMarkdown(proof),
    summaries.map((summary) => safeMarkdown(summary, share)).join("\n\n### Follow-up\n\n"),
    task.origin === "issue" && `Fixes #${task.thread}`,
    follows && `Follows #${follows}.`,
    "### Proof",
    proofMarkdown(proof, result.commit ?? "", await endOfTestLog(db, result, LOG_EXCERPT_LENGTH)),
    ciHeld &&
      `CI is held, because the agent read text from outside the project. Read the diff, then write \`@${config.mention} run ci\`.`,
    taskUrl
      ? `[The transcript and the full log](${taskUrl})`
      : `Drydock task \`${task.id}\` has the transcript and the full log.`,
    "<!-- /drydock -->",
  ];
  return { title: disarm(first.title ?? task.title), body: body.filter(Boolean).join("\n\n") };
}

/** The results on the way to this one in which an agent finished a change, oldest first. */
async function accountsOf(db: Core["db"], result: Row.Result | null): Promise<Row.Result[]> {
  if (!result) return [];
  const { run } = await db.attempt.findUniqueOrThrow({
    where: { id: result.attemptId },
    include: { run: { include: { parent: true } } },
  });
  const isChange = run.mode === "code" && result.changed && result.summary;
  return [...(await accountsOf(db, run.parent)), ...(isChange ? [result] : [])];
}

/** Puts a new part in place of the old one, and keeps what people wrote. Returns nothing if it would not fit. */
export function updateBody(body: string, ours: string): string | undefined {
  const updated = OURS.test(body) ? body.replace(OURS, () => ours) : `${body}\n\n${ours}`.trimStart();
  return updated.length <= MAX_BODY_LENGTH ? updated : undefined;
}

export function saysTestsFailed(body: string): boolean {
  return OURS.exec(body)?.[1] === "failed";
}
