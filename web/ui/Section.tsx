import "./section.css";
import type { ReactNode } from "react";
import { Badge } from "./Badge.tsx";

interface Props {
  title: string;
  about: ReactNode;
  connected?: boolean;
  children: ReactNode;
}

/** A group of settings, beside what they are for. */
export function Section({ title, about, connected, children }: Props) {
  return (
    <section className="setting" aria-label={title}>
      <div>
        <div className="cluster">
          <h2>{title}</h2>
          {connected !== undefined && (
            <Badge tone={connected ? "success" : "neutral"}>{connected ? "Connected" : "Not connected"}</Badge>
          )}
        </div>
        <p className="muted">{about}</p>
      </div>
      <div className="stack">{children}</div>
    </section>
  );
}
