import "./overlays.css";
import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import { useState } from "react";
import type { DialogProps } from "../Dialog.tsx";

export default function OpenDialog({ title, about, wide, bare, precious = false, onClose, children }: DialogProps) {
  // Radix gives the focus back only to a trigger of its own.
  const [opener] = useState(() => document.activeElement);
  function returnFocus(): void {
    if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
  }

  const [isEdited, setEdited] = useState(false);

  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="backdrop">
          <Dialog.Content
            className="dialog floating"
            data-wide={wide}
            data-bare={bare}
            onCloseAutoFocus={returnFocus}
            onChange={({ target }) => target.matches("form :not([type=search])") && setEdited(true)}
            onInteractOutside={(event) => (precious || isEdited) && event.preventDefault()}
            onEscapeKeyDown={(event) => isEdited && !confirm("Discard what you entered?") && event.preventDefault()}
            {...(!about && { "aria-describedby": undefined })}
          >
            <div className={bare ? "for-readers" : "dialog-heading"}>
              <Dialog.Title>{title}</Dialog.Title>
              {about && <Dialog.Description className="muted">{about}</Dialog.Description>}
            </div>
            {children}
            {!bare && (
              <Dialog.Close className="button quiet icon dialog-close" aria-label="Close">
                <X />
              </Dialog.Close>
            )}
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
