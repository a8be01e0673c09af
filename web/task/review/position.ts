import { type UIEvent, useRef, useState } from "react";
import type { VirtuosoHandle } from "react-virtuoso";

/** Which file the reader is at: the one that they went to, or once they scroll, the one at the top. */
export function usePosition(files: { path: string }[]) {
  const list = useRef<VirtuosoHandle>(null);
  const [path, setPath] = useState<string>();
  const isPinned = useRef(false);
  const indexOf = (wanted: string | undefined) => files.findIndex((file) => file.path === wanted);
  const index = Math.max(0, indexOf(path));

  function goTo(target: number): void {
    if (!files[target]) return;
    isPinned.current = true;
    setPath(files[target].path);
    list.current?.scrollToIndex(target);
  }

  function onScroll({ currentTarget: scroller }: UIEvent<HTMLElement>): void {
    if (isPinned.current) return;
    const top = scroller.getBoundingClientRect().top + 24;
    const slots = [...scroller.querySelectorAll<HTMLElement>("[data-path]")];
    const first = slots.find((slot) => slot.getBoundingClientRect().bottom > top);
    if (first) setPath(first.dataset.path);
  }

  function release(): void {
    isPinned.current = false;
  }

  return {
    index,
    goTo,
    goToPath: (wanted: string) => goTo(indexOf(wanted)),
    listProps: {
      ref: list,
      onScroll,
      onWheel: release,
      onPointerDown: release,
      onKeyDown: release,
      // Patches that arrive, and files that close, move what is below them.
      totalListHeightChanged: () => {
        if (isPinned.current) list.current?.scrollToIndex(index);
      },
    },
  };
}
