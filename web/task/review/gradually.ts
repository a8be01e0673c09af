import { startTransition, useEffect, useState } from "react";

const LONG_CHARACTERS = 50_000;
const FIRST_CHARACTERS = 10_000;

/**
 * As much of a patch as is to be drawn now. The whole is drawn in the background, where React can pause. A long one
 * shows its beginning meanwhile, so that its first screen does not wait for the rest to be read.
 */
export function useGradually(patch: string | undefined): string | undefined {
  const [whole, setWhole] = useState<string>();
  const isLong = patch !== undefined && patch.length > LONG_CHARACTERS;

  useEffect(() => {
    const draw = () => startTransition(() => setWhole(patch));
    if (!isLong) return draw();
    const frame = requestAnimationFrame(() => setTimeout(draw));
    return () => cancelAnimationFrame(frame);
  }, [patch, isLong]);

  return whole ?? (isLong ? patch.slice(0, patch.indexOf("\n", FIRST_CHARACTERS) + 1) : undefined);
}
