/** What a task waits with when its result is only held for review, and gives no cause for a warning. */
export const HELD_FOR_REVIEW = "The result waits for your review. Nothing of it has been pushed.";
