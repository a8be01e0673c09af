import { withDeadline } from "../../core/deadline.ts";
import { messageOf } from "../../core/failure.ts";
import { retryAfterMs } from "../../core/retry-after.ts";
import { headline } from "../../core/text.ts";
import type { DestinationAccess } from "../../protocol/api/notifications.ts";

export type Access = Omit<DestinationAccess, "service">;

export interface Refusal {
  reason: string;
  /** Whether the same message may get through later. */
  isPassing: boolean;
  retryAfterMs?: number;
}

export interface Post {
  url: string;
  body: string;
  headers?: Record<string, string>;
  /** For a service that reports errors under a status of success. */
  refusalIn?(answer: unknown): Refusal | undefined;
}

const TIMEOUT_MS = 15_000;
const MAX_ANSWER_BYTES = 16_384;
const REASON_LENGTH = 300;

/** Makes one request, and says why if it did not get through. The reason holds nothing of the URL but its host. */
export async function send(post: Post, stopping?: AbortSignal): Promise<Refusal | undefined> {
  const silence = (): Error => new Error(`No answer in ${TIMEOUT_MS / 1000} s`);
  const refusal = await withDeadline(stopping, TIMEOUT_MS, silence, (signal) => request(post, signal)).catch(
    (error: Error): Refusal => ({ reason: `Could not reach it: ${messageOf(error.cause ?? error)}`, isPassing: true }),
  );
  return refusal && { ...refusal, reason: headline(withoutUrl(refusal.reason, post.url), REASON_LENGTH) };
}

async function request({ url, body, headers, refusalIn }: Post, signal: AbortSignal): Promise<Refusal | undefined> {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", "user-agent": "Drydock", ...headers },
    body,
    redirect: "manual",
    signal,
  });
  const { ok, status } = response;
  const answer = await beginningOf(response);
  if (ok) return refusalIn?.(parseJson(answer));
  if (status < 400)
    return { reason: `HTTP ${status}: redirects are not followed. Give the final URL`, isPassing: false };
  return {
    reason: `HTTP ${status} ${answer.replace(/\s+/g, " ")}`,
    isPassing: status === 408 || status === 429 || status >= 500,
    retryAfterMs: retryAfterMs(response.headers.get("retry-after")),
  };
}

async function beginningOf({ body }: Response): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body ?? []) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= MAX_ANSWER_BYTES) break;
  }
  return bytes.toString("utf8", 0, MAX_ANSWER_BYTES);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Error pages like to quote the address. Any long piece of it may be the secret one. */
function withoutUrl(text: string, url: string): string {
  const { pathname, search } = new URL(url);
  const pieces = (pathname + search).match(/[\w%.~+-]{8,}/g) ?? [];
  return pieces.reduce((masked, piece) => masked.replaceAll(piece, "…"), text);
}
