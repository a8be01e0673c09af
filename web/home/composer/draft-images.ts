import { useState } from "react";
import type { Image } from "../../../protocol/task.ts";

/** By prompt. They are too large for the browser's storage, so they outlive the page but not a reload. */
const held = new Map<string, Image[]>();

export function useDraftImages(onEdit: (promptId: string) => void) {
  const [, redraw] = useState({});
  return (promptId: string) => ({
    images: held.get(promptId) ?? [],
    onChange(images: Image[]): void {
      if (images.length > 0) held.set(promptId, images);
      else held.delete(promptId);
      onEdit(promptId);
      redraw({});
    },
  });
}
