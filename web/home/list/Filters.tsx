import { useQuery } from "@tanstack/react-query";
import { Archive, FolderGit2, ListFilter, Search, User } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { GROUPS } from "../../../protocol/groups.ts";
import { repositoryDetailsQuery } from "../../api/repositories.ts";
import { Chip } from "../../ui/Chip.tsx";
import { useCommands } from "../../ui/commands.ts";
import { repositoryName } from "../../ui/format.ts";
import { GROUP_LOOKS } from "../../ui/groups.ts";
import { Menu } from "../../ui/Menu.tsx";
import { Picker } from "../../ui/Picker.tsx";
import { SearchField } from "../../ui/SearchField.tsx";
import type { View } from "./view.ts";

/** Long enough to skip the letters of a word that is typed at speed. */
const TYPING_MS = 80;

interface Props {
  view: View;
  onChange: (change: View) => void;
}

export function Filters({ view, onChange }: Props) {
  const { data: repositories = [] } = useQuery(repositoryDetailsQuery);
  const { repo = "", group, mine, archived } = view;
  const toggleMine = () => onChange({ mine: mine ? undefined : "true" });
  const toggleArchived = () => onChange({ archived: archived ? undefined : "true" });
  useCommands("Tasks", [
    { label: mine ? "Show everyone's tasks" : "Show only my tasks", icon: User, run: toggleMine },
    { label: archived ? "Leave the archive" : "Show the archive", icon: Archive, run: toggleArchived },
  ]);

  return (
    <div className="cluster filters">
      <TaskSearch view={view} onChange={onChange} />
      <Menu
        items={[
          { label: "All groups", icon: ListFilter, checked: !group, run: () => onChange({ group: undefined }) },
          ...GROUPS.map((to) => ({ ...GROUP_LOOKS[to], checked: to === group, run: () => onChange({ group: to }) })),
        ]}
      >
        <Chip icon={ListFilter} of="Filter by group" data-set={Boolean(group)}>
          {group ? GROUP_LOOKS[group].label : "All groups"}
        </Chip>
      </Menu>
      <Picker
        label="Filter by repository"
        placeholder="Search repositories"
        options={[{ value: "", label: "All repositories" }, ...repositories.map(({ name }) => ({ value: name }))]}
        chosen={[repo]}
        onPick={(to) => onChange({ repo: to })}
      >
        <Chip icon={FolderGit2} of="Filter by repository" data-set={Boolean(repo)}>
          {repositoryName(repo) || "All repositories"}
        </Chip>
      </Picker>
      <Chip icon={User} aria-pressed={Boolean(mine)} onClick={toggleMine}>
        Mine
      </Chip>
      <Chip icon={Archive} aria-pressed={Boolean(archived)} onClick={toggleArchived}>
        Archived
      </Chip>
    </div>
  );
}

function TaskSearch({ view: { search = "" }, onChange }: Props) {
  /** What is typed, until the address has it. */
  const [typed, setTyped] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const apply = useEffectEvent((text: string) => {
    onChange({ search: text });
    setTyped(undefined);
  });
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => apply(typed), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  useCommands("Tasks", [{ label: "Search the list", icon: Search, keys: "/", run: () => input.current?.select() }]);

  return (
    <SearchField
      ref={input}
      label="Search tasks"
      value={typed ?? search}
      onChange={setTyped}
      onKeyDown={({ key, currentTarget }) => (key === "Enter" || key === "Escape") && currentTarget.blur()}
    />
  );
}
