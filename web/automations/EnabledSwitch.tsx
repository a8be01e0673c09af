import { useMutation } from "@tanstack/react-query";
import type { Automation } from "../../protocol/api/automations.ts";
import { client } from "../api/client.ts";
import { useMe } from "../app/session.ts";
import { Switch } from "../ui/Field.tsx";
import { toastError } from "../ui/toast.ts";
import { refreshed } from "./queries.ts";

export function EnabledSwitch({ automation: { id, enabled, definition } }: { automation: Automation }) {
  const { canWrite } = useMe();
  const { mutate, isPending, variables } = useMutation({
    mutationFn: (on: boolean) =>
      refreshed(client.call("switchAutomation", { params: { automationId: id }, body: { enabled: on } })),
    onError: (error) => toastError(error),
  });
  const isOn = isPending ? variables : enabled;
  return (
    <Switch aria-label={`${definition.name} is on`} checked={isOn} disabled={!canWrite} onChange={(on) => mutate(on)}>
      {isOn ? "On" : "Off"}
    </Switch>
  );
}
