const SUFFIXES = { 1: "st", 2: "nd", 3: "rd" };

/** A position in English: 1st, 2nd, 3rd, 4th. */
export function ordinal(position) {
  const isTeen = position >= 11 && position <= 13;
  return `${position}${isTeen ? "th" : (SUFFIXES[position % 10] ?? "th")}`;
}
