import { type UIEvent, useCallback, useRef, useState } from "react";

const NEAR_END_PX = 24;

/** Keeps a scroller at its end as it grows, until the reader scrolls up or opens something. */
export function useFollow() {
  const scroller = useRef<HTMLElement>(null);
  const following = useRef(true);
  const lastTop = useRef(0);
  const [away, setAway] = useState(false);

  const isAtEnd = ({ scrollHeight, scrollTop, clientHeight }: HTMLElement) =>
    scrollHeight - scrollTop - clientHeight < NEAR_END_PX;

  // The list reports a new height just before it draws it.
  function onGrow() {
    requestAnimationFrame(() => {
      const element = scroller.current;
      if (!element) return;
      if (following.current) element.scrollTop = element.scrollHeight;
      following.current ||= isAtEnd(element);
      setAway(!following.current);
    });
  }

  function onScroll({ currentTarget: element }: UIEvent<HTMLElement>) {
    if (isAtEnd(element)) following.current = true;
    else if (element.scrollTop < lastTop.current) following.current = false;
    lastTop.current = element.scrollTop;
    setAway(!following.current);
  }

  return {
    away,
    pause: () => {
      following.current = false;
    },
    resume: () => {
      following.current = true;
      onGrow();
    },
    listProps: {
      scrollerRef: useCallback((element: HTMLElement | Window | null) => {
        scroller.current = element instanceof HTMLElement ? element : null;
      }, []),
      totalListHeightChanged: onGrow,
      onScroll,
    },
  };
}
