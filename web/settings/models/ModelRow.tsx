import { useMutation } from "@tanstack/react-query";
import { ArrowDown, ArrowUp } from "lucide-react";
import { useState } from "react";
import type { ConfiguredModel } from "../../../protocol/models.ts";
import { client } from "../../api/client.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Callout } from "../../ui/Callout.tsx";
import { Dialog } from "../../ui/Dialog.tsx";
import { count } from "../../ui/format.ts";
import { ConnectionRow } from "../ConnectionRow.tsx";
import { ModelForm } from "./ModelForm.tsx";
import { noteSettings } from "./queries.ts";

interface Props {
  entry: ConfiguredModel;
  isDefault: boolean;
  moveUp?: () => void;
  moveDown?: () => void;
}

export function ModelRow({ entry, isDefault, moveUp, moveDown }: Props) {
  const { model, source, problem, given } = entry;
  const [editing, setEditing] = useState(false);
  const close = () => setEditing(false);
  const check = useMutation({ mutationFn: () => client.call("checkModel", { body: { model } }) });
  const changes = {
    edit: () => setEditing(true),
    more: [
      moveUp && { label: "Move up", icon: ArrowUp, run: moveUp },
      moveDown && { label: "Move down", icon: ArrowDown, run: moveDown },
    ],
    remove: () => client.call("removeModel", { query: { model } }).then(noteSettings),
    loss: "Its keys are deleted, unless another model shares them. Tasks that are running go on with it.",
  };

  return (
    <ConnectionRow
      name={model}
      badges={
        <>
          {isDefault ? <Badge tone="accent">Default</Badge> : given.fallback !== false && <Badge>Fallback</Badge>}
          {source === "environment" && <Badge title="Change it in the server's environment">Environment</Badge>}
        </>
      }
      about={factsOf(entry)}
      trial={{ ...check, verb: "Check", busy: "Checking…" }}
      changes={source === "dashboard" ? changes : undefined}
    >
      {problem && check.isIdle && <Callout tone="warning">{problem}</Callout>}
      {check.data?.items.map(({ route, error }) => (
        <Callout key={route} tone={error ? "danger" : "success"}>
          {error ? (route === model ? error : `${route}: ${error}`) : `${route} answers.`}
        </Callout>
      ))}
      {editing && (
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
    </ConnectionRow>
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
