import { Ellipsis, type LucideIcon } from "lucide-react";
import { type ComponentProps, cloneElement, type ReactElement, useState } from "react";
import { lazily } from "./lazily.tsx";

export interface MenuItem {
  label: string;
  hint?: string;
  icon?: LucideIcon;
  /** Only shown. `useCommands` binds them. */
  keys?: string;
  /** Set on every item of a menu that chooses one of several. */
  checked?: boolean;
  danger?: boolean;
  run: () => void;
}

export interface MenuProps {
  items: (MenuItem | "separator" | false | null | undefined)[];
  align?: "start" | "end";
  /** The button that opens it. */
  children: ReactElement<ComponentProps<"button">>;
}

const OpenedMenu = lazily<MenuProps>(() => import("./overlays/OpenedMenu.tsx"));

/** Until it is first opened it is only its button, which keeps its script off the first screen. */
export function Menu(props: MenuProps) {
  const [wanted, setWanted] = useState(false);
  const button = cloneElement(props.children, { "aria-haspopup": "menu", onClick: () => setWanted(true) });
  return wanted ? <OpenedMenu {...props} fallback={button} /> : button;
}

/** The three dots at the end of a row or a heading. */
export function MoreMenu({ label = "More", items }: { label?: string; items: MenuProps["items"] }) {
  return (
    <Menu align="end" items={items}>
      <button type="button" className="button quiet icon" aria-label={label}>
        <Ellipsis />
      </button>
    </Menu>
  );
}
