/** "1 file", "1,200 files". */
export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

const MOST_NAMED = 6;

/** "a, b, c", or for many, the first few "and 94 more". */
export function named(names: string[]): string {
  if (names.length <= MOST_NAMED + 1) return names.join(", ");
  return `${names.slice(0, MOST_NAMED).join(", ")} and ${names.length - MOST_NAMED} more`;
}

/** "8s", "2m 05s", "1h 20m". */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const rest = (units: number) => String(units % 60).padStart(2, "0");
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${rest(seconds)}s` : `${Math.floor(minutes / 60)}h ${rest(minutes)}m`;
}

/** `owner/name` stays as it is. A URL or a path is cut to the name at its end. */
export function repositoryName(repo: string): string {
  if (/^[\w.-]+\/[\w.-]+$/.test(repo)) return repo;
  return repo.replace(/\/?(\.git)?\/?$/, "").replace(/^.*[/:]/, "") || repo;
}

/** "2 Jan, 09:41", in the reader's own way. */
export function moment(at: string): string {
  return new Date(at).toLocaleString(undefined, { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
}

let dayFormat: Intl.DateTimeFormat | undefined;

/** "2 Jan". A list calls it for every row, and making a format is slow. */
export function day(at: string): string {
  dayFormat ??= new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" });
  return dayFormat.format(new Date(at));
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

const DOLLARS = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });

/** "$0.42". Less than a cent is not shown as nothing. */
export function dollars(cost: number): string {
  if (cost > 0 && cost < 0.005) return "<$0.01";
  return DOLLARS.format(cost);
}

/** Whether each word of a search is somewhere in the text. */
export function includesWords(text: string, search: string): boolean {
  const lower = text.toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}
