import type { ChangedFile } from "./task.ts";

export const IMAGE_TYPES = new Map([
  ["avif", "image/avif"],
  ["bmp", "image/bmp"],
  ["gif", "image/gif"],
  ["ico", "image/x-icon"],
  ["jpeg", "image/jpeg"],
  ["jpg", "image/jpeg"],
  ["png", "image/png"],
  ["svg", "image/svg+xml"],
  ["webp", "image/webp"],
]);

/** A file that is named like a picture but holds text is a link or a Git LFS pointer, unless it is an SVG. */
export function imageTypeOf({ path, binary }: Pick<ChangedFile, "path" | "binary">): string | undefined {
  const extension = /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
  return binary || extension === "svg" ? IMAGE_TYPES.get(extension) : undefined;
}
