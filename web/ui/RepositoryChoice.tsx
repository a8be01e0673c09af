import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { repositoriesQuery } from "../api/repositories.ts";
import { Problem } from "./Callout.tsx";
import { ChoiceList, type ChoiceListProps } from "./ChoiceList.tsx";

/** Those that are chosen at first come first, and are listed even if Drydock no longer knows them. */
export function RepositoryChoice({ chosen, onChange, children }: Omit<ChoiceListProps, "legend" | "options">) {
  const { data: known = [], error, isSuccess } = useQuery(repositoriesQuery);
  const [atFirst] = useState(chosen);
  const options = [...new Set([...atFirst, ...known])];
  return (
    <ChoiceList legend="Repositories" {...{ options, chosen, onChange }}>
      {children}
      <Problem error={error} />
      {isSuccess && options.length === 0 && <p className="muted">There is none yet. An admin adds them in Settings.</p>}
    </ChoiceList>
  );
}
