import type { UseMutationResult } from "@tanstack/react-query";
import { Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Problem } from "../ui/Callout.tsx";
import { Confirm } from "../ui/Confirm.tsx";
import { type MenuProps, MoreMenu } from "../ui/Menu.tsx";

interface Props {
  name: string;
  badges: ReactNode;
  about: ReactNode;
  /** Tries the connection. */
  trial: { verb: string; busy: string } & Pick<
    UseMutationResult<unknown, Error, void>,
    "mutate" | "isPending" | "error"
  >;
  /** Left out for one that cannot be changed here. */
  changes?: { edit: () => void; more?: MenuProps["items"]; remove: () => Promise<unknown>; loss: string };
  children: ReactNode;
}

/** Something that Drydock calls, such as a model or a chat, in a list of its like. */
export function ConnectionRow({ name, badges, about, trial, changes, children }: Props) {
  const [removing, setRemoving] = useState(false);
  return (
    <li className="stack connection-row">
      <div className="cluster">
        <div className="grow">
          <div className="cluster">
            <strong>{name}</strong>
            {badges}
          </div>
          <div className="muted">{about}</div>
        </div>
        <button type="button" className="button" disabled={trial.isPending} onClick={() => trial.mutate()}>
          {trial.isPending ? trial.busy : trial.verb}
        </button>
        {changes && (
          <MoreMenu
            label={`Change ${name}`}
            items={[
              { label: "Edit", icon: Pencil, run: changes.edit },
              ...(changes.more ?? []),
              "separator",
              { label: "Remove", icon: Trash2, danger: true, run: () => setRemoving(true) },
            ]}
          />
        )}
      </div>
      <Problem error={trial.error} />
      {children}
      {removing && changes && (
        <Confirm
          title={`Remove ${name}?`}
          verb="Remove"
          danger
          call={changes.remove}
          onClose={() => setRemoving(false)}
        >
          {changes.loss}
        </Confirm>
      )}
    </li>
  );
}
