import type { ReactNode } from "react";
import { useTitle } from "./title.ts";

interface Props {
  title: string;
  about?: ReactNode;
  /** Controls beside the title. */
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, actions, children }: Props) {
  useTitle(title);
  return (
    <main className="page">
      <div className="cluster">
        <div className="grow">
          <h1>{title}</h1>
          {about && <p className="muted">{about}</p>}
        </div>
        {actions}
      </div>
      {children}
    </main>
  );
}
