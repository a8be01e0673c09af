import { type UIEvent, useCallback, useEffect, useRef, useState } from "react";

const NEAR_END_PX = 24;

function isAtEnd({ scrollHeight, scrollTop, clientHeight }: HTMLElement): boolean {
  return scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
}

export type Follow = ReturnType<typeof useFollow>;

/** Keeps a scroller at its end as it grows, until the reader scrolls up or opens something. */
export function useFollow() {
  const [scroller, setScroller] = useState<HTMLElement | Window | null>(null);
  const [away, setAway] = useState(false);
  const following = useRef(true);
  const last = useRef({ top: 0, height: 0 });

  const note = useCallback((element: HTMLElement) => {
    last.current = { top: element.scrollTop, height: element.scrollHeight };
    setAway(!following.current && !isAtEnd(element));
  }, []);

  const keepUp = useCallback(() => {
    // The list reports a new height just before it draws it.
    requestAnimationFrame(() => {
      if (!(scroller instanceof HTMLElement)) return;
      if (following.current) scroller.scrollTop = scroller.scrollHeight;
      note(scroller);
    });
  }, [scroller, note]);

  useEffect(() => {
    if (!(scroller instanceof HTMLElement)) return;
    const observer = new ResizeObserver(keepUp);
    observer.observe(scroller);
    return () => observer.disconnect();
  }, [scroller, keepUp]);

  function onScroll({ currentTarget: element }: UIEvent<HTMLElement>) {
    // Content that shrinks also moves the position up, and that is not the reader's doing.
    if (element.scrollTop < last.current.top && element.scrollHeight === last.current.height) following.current = false;
    else if (element.scrollTop > last.current.top && isAtEnd(element)) following.current = true;
    note(element);
  }

  return {
    away,
    isFollowing: () => following.current,
    pause: () => {
      following.current = false;
    },
    resume: () => {
      following.current = true;
      keepUp();
    },
    listProps: { scrollerRef: setScroller, totalListHeightChanged: keepUp, onScroll },
  };
}
