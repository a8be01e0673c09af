import type { Automation } from "../../protocol/api/automations.ts";
import { client } from "../api/client.ts";
import { useMe } from "../app/session.ts";
import { Switch } from "../ui/Field.tsx";
import { useSetting } from "../ui/setting.ts";
import { refreshed } from "./queries.ts";

export function EnabledSwitch({ automation: { id, enabled, definition } }: { automation: Automation }) {
  const { canWrite } = useMe();
  const [isOn, set] = useSetting(enabled, (on) =>
    refreshed(client.call("switchAutomation", { params: { automationId: id }, body: { enabled: on } })),
  );
  return (
    <Switch aria-label={`${definition.name} is on`} checked={isOn} disabled={!canWrite} onChange={set}>
      {isOn ? "On" : "Off"}
    </Switch>
  );
}
