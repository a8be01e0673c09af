import { useState, useSyncExternalStore } from "react";
import type { ViewType } from "react-diff-view";
import useLocalStorageState from "use-local-storage-state";

const phone = matchMedia("(width < 720px)");

function onResize(listener: () => void): () => void {
  phone.addEventListener("change", listener);
  return () => phone.removeEventListener("change", listener);
}

export type Layout = ReturnType<typeof useLayout>;

/** The reader's choices hold for every task. A phone has room for one column, so there the tree is a drawer. */
export function useLayout() {
  const isPhone = useSyncExternalStore(onResize, () => phone.matches);
  const [view, setView] = useLocalStorageState<ViewType>("drydock.diff-view", { defaultValue: "unified" });
  const [hasTree, setTree] = useLocalStorageState("drydock.file-tree", { defaultValue: true });
  const [hasDrawer, setDrawer] = useState(false);
  return {
    view: isPhone ? "unified" : view,
    setView,
    hasTree: isPhone ? hasDrawer : hasTree,
    toggleTree: () => (isPhone ? setDrawer(!hasDrawer) : setTree(!hasTree)),
    closeDrawer: () => setDrawer(false),
  };
}
