let made: { dollars: Intl.NumberFormat; day: Intl.DateTimeFormat; moment: Intl.DateTimeFormat } | undefined;

/** Making a format is slow, and the first of a page very slow. So they are made once, and not as the script loads. */
export function formats() {
  const day = { day: "numeric", month: "short" } as const;
  made ??= {
    dollars: new Intl.NumberFormat("en", { style: "currency", currency: "USD" }),
    day: new Intl.DateTimeFormat(undefined, day),
    moment: new Intl.DateTimeFormat(undefined, { ...day, hour: "2-digit", minute: "2-digit" }),
  };
  return made;
}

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
  return formats().moment.format(new Date(at));
}

/** "2 Jan". */
export function day(at: string): string {
  return formats().day.format(new Date(at));
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

/** "$0.42". Less than a cent is not shown as nothing. */
export function dollars(cost: number): string {
  if (cost > 0 && cost < 0.005) return "<$0.01";
  return formats().dollars.format(cost);
}

/** Whether each word of a search is somewhere in the text. */
export function includesWords(text: string, search: string): boolean {
  const lower = text.toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}
