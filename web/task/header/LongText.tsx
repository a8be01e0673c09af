/** Text of any length, which scrolls and so leaves room for the rest of the page. */
export function LongText({ children }: { children: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard
    <p className="long-text" tabIndex={0}>
      {children}
    </p>
  );
}
