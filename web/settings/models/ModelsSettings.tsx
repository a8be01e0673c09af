import { useMutation, useQuery } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import type { ConfiguredModel } from "../../../protocol/models.ts";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/Callout.tsx";
import { Empty } from "../../ui/Empty.tsx";
import { Section } from "../../ui/Section.tsx";
import { toastError } from "../../ui/toast.ts";
import { ModelForm } from "./ModelForm.tsx";
import { ModelRow } from "./ModelRow.tsx";
import { CostSection, SubagentSection } from "./Preferences.tsx";
import { modelSettingsQuery, noteSettings } from "./queries.ts";

export default function ModelsSettings() {
  const { data: settings, error, refetch } = useQuery(modelSettingsQuery);
  if (!settings) return <Problem error={error} retry={refetch} />;
  return (
    <>
      <Section
        title="Models"
        connected={settings.models.length > 0}
        about="Tasks use the first, unless they pick another. When it keeps failing, its next key takes over, and then the next fallback."
      >
        <ModelList models={settings.models} />
      </Section>
      <Section title="Add a model" about="Keys are stored encrypted, and never enter a sandbox.">
        <ModelForm />
      </Section>
      {settings.models.length > 0 && <SubagentSection {...settings} />}
      <CostSection {...settings} />
    </>
  );
}

function ModelList({ models }: { models: ConfiguredModel[] }) {
  const order = useMutation({
    mutationFn: (names: string[]) => client.call("orderModels", { body: { models: names } }),
    onSuccess: noteSettings,
    onError: toastError,
  });
  const saved = models.filter(({ source }) => source === "dashboard").map(({ model }) => model);

  function mover(name: string, by: number): (() => void) | undefined {
    const place = saved.indexOf(name);
    const other = saved[place + by];
    return other ? () => order.mutate(saved.with(place, other).with(place + by, name)) : undefined;
  }

  if (!models.length) {
    return (
      <div className="card">
        <Empty icon={Cpu} title="No model yet">
          Add one below.
        </Empty>
      </div>
    );
  }
  return (
    <ol className="card rows">
      {models.map((entry, index) => (
        <ModelRow
          key={entry.model}
          entry={entry}
          isDefault={index === 0}
          moveUp={mover(entry.model, -1)}
          moveDown={mover(entry.model, 1)}
        />
      ))}
    </ol>
  );
}
