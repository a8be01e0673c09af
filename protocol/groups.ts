/** What a task needs from its user, most pressing first. The database works it out: see `Task.group` in the schema. */
export const GROUPS = ["needs_you", "review", "working", "queued", "done"] as const;
export type Group = (typeof GROUPS)[number];
