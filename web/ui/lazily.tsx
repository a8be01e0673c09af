import { type ComponentType, type ReactNode, useEffect, useState } from "react";

/**
 * A component whose script is fetched when it is first shown. React's own `lazy` would hold it back for 300 ms
 * after any fallback, however fast the script came.
 */
export function lazily<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  let Loaded: ComponentType<Props> | undefined;

  async function fetchScript(): Promise<void> {
    Loaded = (await load()).default;
  }

  function Lazy({ fallback, ...props }: Props & { fallback?: ReactNode }) {
    const [outcome, setOutcome] = useState<{ error?: unknown }>();
    const waiting = !Loaded;
    useEffect(() => {
      if (!waiting) return;
      fetchScript().then(
        () => setOutcome({}),
        (error: unknown) => setOutcome({ error }),
      );
    }, [waiting]);

    if (outcome?.error) throw outcome.error;
    return Loaded ? <Loaded {...(props as Props)} /> : fallback;
  }

  /** A failure is left for when it is shown. */
  Lazy.preload = (): void => void fetchScript().catch(() => {});
  return Lazy;
}
