/** Text of at most `length` characters. An ellipsis marks a cut, and counts as one of them. */
export function truncate(text, length) {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).trimEnd()}…`;
}
