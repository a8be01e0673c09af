import { count, shorten } from "../../../core/text.ts";
import type { Comparison } from "./compare.ts";

const NAMED_IN_A_SENTENCE = 3;
const NAME_LENGTH = 90;

/** "a, b, c and 7 more" */
export function some(names: (string | { name: string })[]): string {
  const shown = names.slice(0, NAMED_IN_A_SENTENCE).map((one) => (typeof one === "string" ? one : one.name));
  const more = names.length - shown.length;
  return (
    shown.map((name) => shorten(name, NAME_LENGTH)).join(", ") + (more ? ` and ${more.toLocaleString("en")} more` : "")
  );
}

/** "1 test fails", "2 tests fail" */
export function tests({ length }: unknown[], one: string, many: string = one): string {
  return `${count(length, "test")} ${length === 1 ? one : many}`;
}

/** "2 tests fail without this change and pass with it; 1,204 others unchanged." Empty if no test was compared. */
export function tally({ fixed, broke, stillFailing, added, removed, flaky, unchanged }: Comparison): string {
  const clause = (list: unknown[], one: string, many?: string): string[] =>
    list.length ? [tests(list, one, many)] : [];
  const clauses = [
    ...clause(broke, "newly fails", "newly fail"),
    ...clause(fixed, "fails without this change and passes with it", "fail without this change and pass with it"),
    ...clause(stillFailing, "fails on the base too", "fail on the base too"),
    ...clause(added, "added"),
    ...clause(removed, "removed or skipped"),
    ...clause(flaky, "flaky"),
  ];
  if (unchanged.length) clauses.push(`${count(unchanged.length, clauses.length ? "other" : "test")} unchanged`);
  return clauses.length ? `${clauses.join("; ")}.` : "";
}
