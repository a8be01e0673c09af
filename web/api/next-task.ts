import { useQuery } from "@tanstack/react-query";
import { client } from "./client.ts";

/** The task to look at after this one, and the one before it. */
export function useNeighbours(id: string): { next?: string; previous?: string } {
  const { data: order = [] } = useQuery({
    queryKey: ["tasks", "order"],
    queryFn: async ({ signal }) => (await client.call("listTasks", { signal })).items.map((task) => task.id),
  });
  const index = order.indexOf(id);
  return { next: order[index + 1], previous: order[index - 1] };
}
