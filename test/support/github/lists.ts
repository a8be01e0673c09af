import { type Call, invalid, Reply } from "./http.ts";

export function pageSize({ url }: Call): number {
  return Math.min(Number(url.searchParams.get("per_page")) || 30, 100);
}

export function link({ url }: Call, rel: string, parameter: string, value: unknown): string {
  const target = new URL(url);
  target.searchParams.set(parameter, String(value));
  return `<${target}>; rel="${rel}"`;
}

/** One page of `items`, with its Link header. Some lists come wrapped in an object, under `key`. */
export function paged(call: Call, items: unknown[], key?: string): Reply {
  const size = pageSize(call);
  const page = Number(call.url.searchParams.get("page")) || 1;
  const last = Math.ceil(items.length / size);
  const neighbours = { ...(page > 1 && { prev: page - 1, first: 1 }), ...(page < last && { next: page + 1, last }) };
  const links = Object.entries(neighbours).map(([rel, number]) => link(call, rel, "page", number));
  const slice = items.slice((page - 1) * size, page * size);
  const body = key ? { total_count: items.length, [key]: slice } : slice;
  return new Reply(200, body, links.length > 0 ? { link: links.join(", ") } : {});
}

interface Dated {
  id: number;
  created_at: string;
  updated_at: string;
}

/** `since` goes by the last change, so an edited comment shows up again. */
export function updatedSince<T extends Dated>({ url }: Call, items: T[]): T[] {
  const since = url.searchParams.get("since");
  if (since === null) return items;
  if (Number.isNaN(Date.parse(since))) throw invalid("Search", { field: "since", code: "invalid" });
  return items.filter((item) => Date.parse(item.updated_at) >= Date.parse(since));
}

/** Applies `sort` and `direction`. */
export function sorted<T extends Dated>({ url }: Call, items: T[], usualDirection: "asc" | "desc"): T[] {
  const key = url.searchParams.get("sort")?.startsWith("updated") ? "updated_at" : "created_at";
  const ascending = items.toSorted((a, b) => a[key].localeCompare(b[key]) || a.id - b.id);
  return (url.searchParams.get("direction") ?? usualDirection) === "asc" ? ascending : ascending.reverse();
}

/** Lists of comments ignore `direction` unless `sort` comes with it. */
export function pagedComments(call: Call, comments: Dated[]): Reply {
  const recent = updatedSince(call, comments);
  return paged(call, call.url.searchParams.has("sort") ? sorted(call, recent, "asc") : recent);
}
