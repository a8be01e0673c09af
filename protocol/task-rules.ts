// Kept apart from the schemas, so that the dashboard and the command line can use them without loading zod.
import type { Status } from "./task.ts";

export const MAX_PROMPT_CHARACTERS = 100_000;
export const MAX_ATTEMPTS = 8;
export const MAX_IMAGES = 4;
export const MAX_IMAGE_BYTES = 3 << 20;

export type Ending = Extract<Status, "completed" | "failed" | "cancelled">;

export function hasEnded(status: Status): status is Ending {
  return status === "completed" || status === "failed" || status === "cancelled";
}

/** No worker has it, and none will until a person acts. */
export function isAtRest(status: Status): boolean {
  return status === "waiting" || hasEnded(status);
}
