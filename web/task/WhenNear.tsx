import { type ReactNode, useState } from "react";
import { useOnInView } from "react-intersection-observer";

interface Props {
  scroller: Element | null;
  /** A guess, which is corrected once it has been drawn. */
  height: number;
  /** Draws it without waiting to learn where it is. */
  eager?: boolean;
  children: ReactNode;
}

/** Draws its children only while they are in view or near it, and holds their place otherwise. */
export function WhenNear({ scroller, height, eager = false, children }: Props) {
  const [{ isNear, error }, setState] = useState({ isNear: eager, error: 0 });
  const ref = useOnInView(
    (isNear, { boundingClientRect: box }) => setState({ isNear, error: box.height ? box.height - height : error }),
    { root: scroller, rootMargin: "600px 0px", skip: !scroller },
  );
  return (
    <div ref={ref} style={isNear ? undefined : { height: height + error }}>
      {isNear && children}
    </div>
  );
}
