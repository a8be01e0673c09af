import { Failure } from "../../../core/failure.ts";
import { compacted, type Item, tokensIn } from "../../../core/transcript/context.ts";
import type { Compaction } from "../../../core/transcript/entries.ts";

/** Shares of the room that the preamble and the requests leave. The rest is for the steps to come. */
const RECENT_SHARE = 0.3;
const SUMMARY_SHARE = 0.2;
/** Of all the room. Older requests and answers past it are summed up like any step. */
const EARLIER_REQUESTS_SHARE = 0.25;
const MAX_SUMMARY_TOKENS = 3000;
const LEAST_ROOM_TOKENS = 500;
const CLIPS = [undefined, 16_000, 4000, 1000, 200];

export interface Plan extends Omit<Compaction, "type" | "summary"> {
  /** What the summary has to stand for. */
  replaced: Item[];
  summaryTokens: number;
}

/**
 * Decides what stays of a context, so that it fits well within `room` tokens. It keeps or drops whole turns, so no
 * call loses its result. The first request, and those from position `ownFrom` on, always stay.
 */
export function planCompaction(items: Item[], room: number, ownFrom: number): Plan {
  const requests = requestsToKeep(items, room, ownFrom);
  const free = room - tokensIn(requests);
  if (free < LEAST_ROOM_TOKENS) {
    throw new Failure(
      "context_overflow",
      "The prompt and the repository's instructions leave no room in the model's context. Shorten them, or use a model with a larger one.",
    );
  }
  const pinned = requests.map(({ position }) => position);
  const { keepFrom, clip } = recentTurns(items, pinned, free * RECENT_SHARE);
  return {
    pinned,
    keepFrom,
    clip,
    replaced: items.filter(({ position }) => position < keepFrom),
    summaryTokens: Math.floor(Math.min(MAX_SUMMARY_TOKENS, free * SUMMARY_SHARE)),
  };
}

/** With each comes the answer that it follows, if there is room: "carry it out" means little without the plan. */
function requestsToKeep(items: Item[], room: number, ownFrom: number): Item[] {
  const requests = items.filter(
    ({ isRequest, message }, index) => isRequest || (message.role === "assistant" && items[index + 1]?.isRequest),
  );
  let left = room * EARLIER_REQUESTS_SHARE;
  return requests.toReversed().filter((item) => {
    if (item === requests[0] || (item.isRequest && item.position >= ownFrom)) return true;
    if (item.tokens > left) return false;
    left -= item.tokens;
    return true;
  });
}

/** As many of the latest turns as fit. If not even one does, its texts are clipped, or else it goes too. */
function recentTurns(items: Item[], pinned: number[], budget: number): Pick<Plan, "keepFrom" | "clip"> {
  const cost = (kept: Item[]): number => tokensIn(kept.filter(({ position }) => !pinned.includes(position)));
  let [spent, keepFrom] = [0, undefined as number | undefined];
  for (const item of items.toReversed()) {
    spent += cost([item]);
    if (spent > budget) break;
    if (item.message.role === "assistant") keepFrom = item.position;
  }
  if (keepFrom !== undefined) return { keepFrom };

  const lastTurn = items.findLast(({ message }) => message.role === "assistant")?.position;
  for (const clip of lastTurn === undefined ? [] : CLIPS) {
    const plan = { keepFrom: lastTurn ?? 0, clip };
    if (cost(compacted(items, { ...plan, pinned: [], summary: "" })) <= budget) return plan;
  }
  return { keepFrom: Math.floor(items.at(-1)?.position ?? 0) + 1 };
}
