/** PostgreSQL refuses U+0000, and its driver refuses half of a surrogate pair. */
export function storable(text: string): string {
  return text.replaceAll("\0", "\uFFFD").toWellFormed();
}

export function shorten(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** The first line that holds anything, fit for a title. */
export function headline(text: string, maxLength: number): string {
  const line = /\S.*/.exec(text)?.[0] ?? "";
  return storable(shorten(line.replace(/[\s\p{Cc}]+/gu, " ").trim(), maxLength));
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}
