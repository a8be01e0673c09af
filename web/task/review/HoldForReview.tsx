import { useMutation, useQuery } from "@tanstack/react-query";
import { client, queries } from "../../api/client.ts";
import { Problem } from "../../ui/Callout.tsx";
import { Switch } from "../../ui/Field.tsx";

/** A repository's setting, for admins. */
export function HoldForReview({ repo }: { repo: string }) {
  const saved = useQuery({
    queryKey: ["repositories", "hold", repo],
    queryFn: ({ signal }) => client.call("getReviewHold", { query: { repo }, signal }),
  });
  const { mutate, error, isPending, variables } = useMutation({
    mutationFn: (holdForReview: boolean) => client.call("setReviewHold", { query: { repo }, body: { holdForReview } }),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["repositories"] }),
  });
  return (
    <>
      <Switch
        checked={isPending ? variables : (saved.data?.holdForReview ?? false)}
        disabled={!saved.data}
        onChange={(on) => mutate(on)}
      >
        Publish nothing until a person has reviewed it
      </Switch>
      <Problem error={error ?? saved.error} />
    </>
  );
}
