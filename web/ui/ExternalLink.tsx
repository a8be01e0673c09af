import type { ComponentProps } from "react";

export function ExternalLink(props: ComponentProps<"a">) {
  return <a target="_blank" rel="noreferrer" {...props} />;
}
