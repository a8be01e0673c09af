import { useMutation } from "@tanstack/react-query";
import { useId } from "react";
import { toastError } from "./toast.ts";

/**
 * A setting that takes effect at once. It shows its new value while that is saved, and goes back if it is refused.
 * `save` resolves once `saved` has been read again. Quick changes reach the server in their order.
 */
export function useSetting<Value>(
  saved: Value,
  save: (value: Value) => Promise<unknown>,
): [Value, (value: Value) => void] {
  const { mutate, isPending, variables } = useMutation({
    mutationFn: save,
    onError: toastError,
    scope: { id: useId() },
  });
  return [isPending ? variables : saved, mutate];
}
