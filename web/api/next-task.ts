import { useQuery } from "@tanstack/react-query";
import { client } from "./client.ts";

let listed: string[] = [];

/** The list says what it shows, so that "next" means the next of its rows. */
export function rememberOrder(ids: string[]): void {
  listed = ids;
}

/** The task to look at after this one, and the one before it. Without a list, those are the ones that need a person. */
export function useNeighbours(id: string): { next?: string; previous?: string } {
  const cameFromList = listed.includes(id);
  const { data: pressing = [] } = useQuery({
    queryKey: ["order"],
    queryFn: async ({ signal }) => {
      const { items } = await client.call("listTasks", { query: { group: "needs_you,review" }, signal });
      const inReview = ({ group }: (typeof items)[number]) => Number(group === "review");
      return items.toSorted((a, b) => inReview(a) - inReview(b)).map((task) => task.id);
    },
    enabled: !cameFromList,
  });
  const order = cameFromList ? listed : pressing;
  const index = order.indexOf(id);
  return { next: order[index + 1], previous: order[index - 1] };
}
