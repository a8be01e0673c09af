import { useQuery } from "@tanstack/react-query";
import { client, queries } from "../api/client.ts";
import { Problem } from "../ui/Callout.tsx";
import { Switch } from "../ui/Field.tsx";
import { useSetting } from "../ui/setting.ts";

export function HoldForReview({ repo }: { repo: string }) {
  const saved = useQuery({
    queryKey: ["repositories", "hold", repo],
    queryFn: ({ signal }) => client.call("getReviewHold", { query: { repo }, signal }),
  });
  const [isHeld, hold] = useSetting(saved.data?.holdForReview ?? false, async (holdForReview) => {
    await client.call("setReviewHold", { query: { repo }, body: { holdForReview } });
    await queries.invalidateQueries({ queryKey: ["repositories"] });
  });
  return (
    <>
      <Switch checked={isHeld} disabled={!saved.data} onChange={hold}>
        Publish nothing until a person has reviewed it
      </Switch>
      <Problem error={saved.error} />
    </>
  );
}
