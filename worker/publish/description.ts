import { safeMarkdown } from "../../core/github/markdown.ts";
import { proofMarkdown, warningsMarkdown } from "../../core/github/proof-markdown.ts";
import type { Proof } from "../../protocol/task.ts";

export const LOG_EXCERPT_LENGTH = 4000;
const MAX_BODY_LENGTH = 65_536;
/** Leaves room for what people add to the description. */
const MAX_SUMMARIES_LENGTH = 40_000;

const OURS = /<!-- drydock:(\w+) -->[\s\S]*<!-- \/drydock -->/;

export interface Description {
  /** The agent's account of each run that changed something, oldest first. */
  summaries: string[];
  commit: string;
  proof: Proof;
  logExcerpt: string;
  taskUrl: string | undefined;
}

/** Drydock's part of a pull request's description, between markers by which it is found again. */
export function describe({ summaries, commit, proof, logExcerpt, taskUrl }: Description): string {
  const share = Math.floor(MAX_SUMMARIES_LENGTH / summaries.length);
  return [
    `<!-- drydock:${proof.verdict} -->`,
    warningsMarkdown(proof),
    summaries.map((summary) => safeMarkdown(summary, share)).join("\n\n### Follow-up\n\n"),
    "### Proof",
    proofMarkdown(proof, commit, logExcerpt),
    taskUrl && `[The transcript and the full log](${taskUrl})`,
    "<!-- /drydock -->",
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Puts a new part in place of the old one, and keeps what people wrote. Returns nothing if it would not fit. */
export function updateBody(body: string, ours: string): string | undefined {
  const updated = OURS.test(body) ? body.replace(OURS, () => ours) : `${body}\n\n${ours}`.trimStart();
  return updated.length <= MAX_BODY_LENGTH ? updated : undefined;
}

export function saysTestsFailed(body: string): boolean {
  return OURS.exec(body)?.[1] === "failed";
}
