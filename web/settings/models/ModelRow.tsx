import { useMutation } from "@tanstack/react-query";
import { ArrowDown, ArrowUp, Ellipsis, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import type { ConfiguredModel } from "../../../protocol/models.ts";
import { client } from "../../api/client.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Callout, Problem } from "../../ui/Callout.tsx";
import { Confirm } from "../../ui/Confirm.tsx";
import { Dialog } from "../../ui/Dialog.tsx";
import { count } from "../../ui/format.ts";
import { Menu } from "../../ui/Menu.tsx";
import { ModelForm } from "../ModelForm.tsx";
import { noteSettings } from "./queries.ts";

interface Props {
  entry: ConfiguredModel;
  isDefault: boolean;
  moveUp?: () => void;
  moveDown?: () => void;
}

export function ModelRow({ entry, isDefault, moveUp, moveDown }: Props) {
  const { model, source, problem, given } = entry;
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const close = () => setDialog(undefined);
  const check = useMutation({ mutationFn: () => client.call("checkModel", { body: { model } }) });

  return (
    <li className="stack model-row">
      <div className="cluster">
        <div className="grow">
          <div className="cluster">
            <strong>{model}</strong>
            {isDefault ? <Badge tone="accent">Default</Badge> : given.fallback !== false && <Badge>Fallback</Badge>}
            {source === "environment" && <Badge title="Change it in the server's environment">Environment</Badge>}
          </div>
          <p className="muted">{factsOf(entry)}</p>
        </div>
        <button type="button" className="button" disabled={check.isPending} onClick={() => check.mutate()}>
          {check.isPending ? "Checking…" : "Check"}
        </button>
        {source === "dashboard" && (
          <Menu
            align="end"
            items={[
              { label: "Edit", icon: Pencil, run: () => setDialog("edit") },
              moveUp && { label: "Move up", icon: ArrowUp, run: moveUp },
              moveDown && { label: "Move down", icon: ArrowDown, run: moveDown },
              "separator",
              { label: "Remove", icon: Trash2, danger: true, run: () => setDialog("remove") },
            ]}
          >
            <button type="button" className="button quiet icon" aria-label={`Change ${model}`}>
              <Ellipsis />
            </button>
          </Menu>
        )}
      </div>
      {problem && check.isIdle && <Callout tone="warning">{problem}</Callout>}
      <Problem error={check.error} />
      {check.data?.items.map(({ route, error }) => (
        <Callout key={route} tone={error ? "danger" : "success"}>
          {error ? (route === model ? error : `${route}: ${error}`) : `${route} answers.`}
        </Callout>
      ))}
      {dialog === "edit" && (
        <Dialog title="Edit the model" onClose={close}>
          <ModelForm
            editing={entry}
            onSaved={() => {
              check.reset();
              close();
            }}
          />
        </Dialog>
      )}
      {dialog === "remove" && (
        <Confirm
          title={`Remove ${model}?`}
          verb="Remove"
          danger
          call={() => client.call("removeModel", { query: { model } }).then(noteSettings)}
          onClose={close}
        >
          Its keys are deleted, unless another model shares them. Tasks that are running go on with it.
        </Confirm>
      )}
    </li>
  );
}

function factsOf({ keys, contextTokens, price, given }: ConfiguredModel): string {
  const rate = (dollars: number): string => `$${dollars.toLocaleString("en", { maximumSignificantDigits: 4 })}`;
  return [
    given.baseUrl ? new URL(given.baseUrl).host : given.region,
    keys.length > 0 && count(keys.length, "key"),
    `${contextTokens.toLocaleString("en", { notation: "compact" })} context`,
    price ? `${rate(price.input)} in, ${rate(price.output)} out per 1M` : "Price unknown",
  ]
    .filter(Boolean)
    .join(" · ");
}
