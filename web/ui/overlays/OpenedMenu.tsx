import "./overlays.css";
import { Check } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { Keys } from "../Keys.tsx";
import type { MenuItem, MenuProps } from "../Menu.tsx";

export default function OpenedMenu({ items, align = "start", children }: MenuProps) {
  return (
    <DropdownMenu.Root defaultOpen modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="menu floating" align={align} sideOffset={4} collisionPadding={8} loop>
          {items.map((item, index) =>
            item === "separator" ? (
              <DropdownMenu.Separator key={index} className="menu-separator" />
            ) : (
              item && <Item key={item.label} {...item} />
            ),
          )}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

function Item({ label, hint, icon: Icon, keys, checked, danger, run }: MenuItem) {
  return (
    <DropdownMenu.Item
      className="menu-item"
      data-danger={danger}
      onSelect={run}
      {...(checked !== undefined && { role: "menuitemradio", "aria-checked": checked })}
    >
      {Icon && <Icon />}
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
      {keys && <Keys keys={keys} />}
      {checked && <Check />}
    </DropdownMenu.Item>
  );
}
