import "./automations.css";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { repositoriesQuery } from "../api/repositories.ts";
import { Problem } from "../ui/Callout.tsx";
import { Checkbox } from "../ui/Field.tsx";
import { includesWords } from "../ui/format.ts";
import { SearchField } from "../ui/SearchField.tsx";

const SEARCHED_FROM = 8;

export function RepositoryChoice({ chosen, onChange }: { chosen: string[]; onChange: (repos: string[]) => void }) {
  const { data: known = [], error, isSuccess } = useQuery(repositoriesQuery);
  const [atFirst] = useState(chosen);
  const [search, setSearch] = useState("");
  const all = [...new Set([...atFirst, ...known])];
  const shown = all.filter((repo) => includesWords(repo, search));
  const choose = (repos: string[], on: boolean): void =>
    onChange([...chosen.filter((repo) => !repos.includes(repo)), ...(on ? repos : [])]);

  return (
    <fieldset className="repository-choice">
      <legend>Repositories</legend>
      {all.length >= SEARCHED_FROM && <SearchField label="Search repositories" value={search} onChange={setSearch} />}
      <Problem error={error} />
      {isSuccess && all.length === 0 && <p className="muted">There is none yet. An admin adds them in Settings.</p>}
      <div>
        {shown.length > 1 && (
          <Checkbox checked={shown.every((repo) => chosen.includes(repo))} onChange={(on) => choose(shown, on)}>
            All {shown.length}
          </Checkbox>
        )}
        {shown.map((repo) => (
          <Checkbox key={repo} checked={chosen.includes(repo)} onChange={(on) => choose([repo], on)}>
            {repo}
          </Checkbox>
        ))}
      </div>
    </fieldset>
  );
}
