import { type ComponentProps, cloneElement, type ReactElement, useState } from "react";
import { lazily } from "./lazily.tsx";

export interface PickerProps {
  /** Of the search field. */
  label: string;
  placeholder: string;
  options: { value: string; label?: string; hint?: string }[];
  chosen: string[];
  /** Whether what is typed can be chosen, although it is not listed. */
  takesAny?: boolean;
  note?: string;
  onOpen?: () => void;
  onPick: (value: string) => void;
  /** The button that opens it. */
  children: ReactElement<ComponentProps<"button">>;
}

const OpenedPicker = lazily<PickerProps>(() => import("./overlays/OpenedPicker.tsx"));

/** A menu that can be searched. Like `Menu`, it is only its button until it is first opened. */
export function Picker(props: PickerProps) {
  const [wanted, setWanted] = useState(false);
  function open(): void {
    setWanted(true);
    props.onOpen?.();
  }
  const button = cloneElement(props.children, { "aria-haspopup": "dialog", onClick: open });
  return wanted ? <OpenedPicker {...props} fallback={button} /> : button;
}
