import { useSearchParams } from "wouter";
import { GROUPS, type Group } from "../../../protocol/groups.ts";
import type { Filter } from "../../api/lists.ts";

export interface View extends Filter {
  group?: Group;
}

/** What the list shows. It lives in the address, so that it can be shared, reloaded and gone back to. */
export function useView(): [View, (change: View) => void] {
  const [params, setParams] = useSearchParams();
  const flag = (name: string) => (params.get(name) === "true" ? "true" : undefined);
  const view: View = {
    search: params.get("search") || undefined,
    repo: params.get("repo") || undefined,
    group: GROUPS.find((group) => group === params.get("group")),
    mine: flag("mine"),
    archived: flag("archived"),
  };

  function change(fields: View): void {
    const entries = Object.entries({ ...view, ...fields }).filter((entry): entry is [string, string] => !!entry[1]);
    // Each letter of a search is no step for the Back button.
    setParams(entries, { replace: Boolean(view.search && fields.search) });
  }
  return [view, change];
}
