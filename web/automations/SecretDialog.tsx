import type { Automation } from "../../protocol/api/automations.ts";
import OpenDialog from "../ui/overlays/OpenDialog.tsx";

export function SecretDialog({
  automation: { webhookPath, secret },
  onClose,
}: {
  automation: Automation;
  onClose: () => void;
}) {
  return (
    <OpenDialog title="The webhook's secret" about="Copy it now. It is not shown again." onClose={onClose}>
      <dl className="automation-facts">
        <dt>Address</dt>
        <dd>
          <code>{location.origin + webhookPath}</code>
        </dd>
        <dt>Secret</dt>
        <dd>
          <code>{secret}</code>
        </dd>
      </dl>
      <p className="muted">
        Sign the body as GitHub does, in <code>X-Hub-Signature-256</code>.
      </p>
      <div className="dialog-actions">
        <button type="button" className="button primary" onClick={onClose}>
          Done
        </button>
      </div>
    </OpenDialog>
  );
}
