import ignore from "ignore";
import type { RuleLists } from "../../../protocol/repo-settings.ts";

export type Verdict = keyof RuleLists;

/** Judges changes to a path by patterns as in .gitignore. `deny` always wins, and `allow` makes exceptions to `ask`. */
export function pathJudge({ deny, ask, allow }: RuleLists): (path: string) => Verdict {
  const [denied, asked, allowed] = [deny, ask, allow].map((patterns) =>
    ignore({ allowRelativePaths: true }).add(patterns),
  );
  return (path) => {
    if (path === "." || path.startsWith("/")) return "allow";
    if (denied?.ignores(path)) return "deny";
    return asked?.ignores(path) && !allowed?.ignores(path) ? "ask" : "allow";
  };
}
