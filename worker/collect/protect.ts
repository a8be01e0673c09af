import { shorten } from "../../core/text.ts";
import type { RuleLists } from "../../protocol/repo-settings.ts";
import type { Mirror } from "../git/mirror.ts";
import { pathJudge } from "../run/rules/paths.ts";
import { type Collected, MAX_PATCH_BYTES } from "./collect.ts";
import { treeWithout } from "./edit-tree.ts";
import { MAX_LISTED } from "./leftovers.ts";

/** Takes changes to protected paths out of what the agent left, however it made them. They are kept as a patch. */
export async function protectPaths(
  mirror: Mirror,
  start: string,
  rules: RuleLists,
  work: Collected,
): Promise<Collected> {
  if (!rules.deny.length) return work;
  const judge = pathJudge(rules);
  const { tree, paths } = await treeWithout(mirror, start, work.tree, (path) => judge(path) === "deny");
  if (!paths.length) return work;
  const patch = await mirror.bytes(["diff-tree", "-p", "--binary", tree, work.tree], { maxBytes: MAX_PATCH_BYTES });
  return {
    tree,
    warnings: [...work.warnings, `Not in the result, because the rules protect it: ${shorten(paths.join(", "), 600)}.`],
    leftOut: [...work.leftOut, ...paths.slice(0, MAX_LISTED)],
    leftOutPatch: Buffer.concat([work.leftOutPatch, patch]),
  };
}
