import "./overlays.css";
import { Popover } from "radix-ui";
import { Keys } from "../Keys.tsx";
import type { BubbleProps } from "../Tooltip.tsx";

const keepFocus = (event: Event) => event.preventDefault();

export default function Bubble({ text, keys, anchor, onClose }: BubbleProps) {
  return (
    <Popover.Root open onOpenChange={onClose}>
      <Popover.Anchor virtualRef={{ current: anchor }} />
      <Popover.Portal>
        <Popover.Content
          role="tooltip"
          className="tooltip floating"
          sideOffset={6}
          collisionPadding={8}
          onOpenAutoFocus={keepFocus}
          onCloseAutoFocus={keepFocus}
        >
          {text}
          {keys && <Keys keys={keys} />}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
