import type { Automation } from "../../protocol/api/automations.ts";
import { Copyable } from "../ui/Copyable.tsx";
import { Dialog } from "../ui/Dialog.tsx";

export function SecretDialog({
  automation: { webhookPath, secret = "" },
  onClose,
}: {
  automation: Automation;
  onClose: () => void;
}) {
  return (
    <Dialog title="The webhook's secret" about="Copy it now. It is not shown again." precious onClose={onClose}>
      <dl className="automation-facts">
        <dt>Address</dt>
        <dd>
          <Copyable name="address" text={location.origin + webhookPath} />
        </dd>
        <dt>Secret</dt>
        <dd>
          <Copyable name="secret" text={secret} />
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
    </Dialog>
  );
}
