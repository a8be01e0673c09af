import { type ReactNode, type SyntheticEvent, useEffect, useState } from "react";
import { lazily } from "./lazily.tsx";

const DELAY_MS = 400;

export interface BubbleProps {
  text: string;
  keys?: string;
  anchor: Element;
  onClose: () => void;
}

const Bubble = lazily<BubbleProps>(() => import("./overlays/Bubble.tsx"));

/** A hint on hover and on keyboard focus. Phones never show it, and an icon's button still needs its `aria-label`. */
export function Tooltip({ children, ...hint }: Pick<BubbleProps, "text" | "keys"> & { children: ReactNode }) {
  const [anchor, setAnchor] = useState<Element | null>(null);
  const [due, setDue] = useState(false);
  const show = (event: SyntheticEvent) => setAnchor(event.currentTarget.firstElementChild);
  const hide = () => setAnchor(null);

  useEffect(() => {
    if (!anchor) return setDue(false);
    const timer = setTimeout(setDue, DELAY_MS, true);
    return () => clearTimeout(timer);
  }, [anchor]);

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only overhears the control inside it
    <span
      className="contents"
      onPointerEnter={(event) => event.pointerType === "mouse" && show(event)}
      onFocus={(event) => event.target.matches(":focus-visible") && show(event)}
      onPointerLeave={hide}
      onPointerDown={hide}
      onBlur={hide}
    >
      {children}
      {anchor && due && <Bubble {...hint} anchor={anchor} onClose={hide} />}
    </span>
  );
}
