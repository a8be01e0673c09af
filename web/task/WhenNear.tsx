import { type ReactNode, useState } from "react";
import { useOnInView } from "react-intersection-observer";

interface Props {
  scroller: Element | null;
  /** A guess, which stands until it has been drawn. */
  height: number;
  /** Draws it without waiting to learn where it is. */
  eager?: boolean;
  children: ReactNode;
}

/** Draws its children only while they are in view or near it, and holds their place otherwise. */
export function WhenNear({ scroller, height: guess, eager = false, children }: Props) {
  const [{ isNear, height }, setState] = useState({ isNear: eager, height: guess });
  const ref = useOnInView(
    (isNear, { boundingClientRect }) => setState({ isNear, height: boundingClientRect.height || height }),
    { root: scroller, rootMargin: "600px 0px", skip: !scroller },
  );
  return (
    <div ref={ref} style={isNear ? undefined : { height }}>
      {isNear && children}
    </div>
  );
}
