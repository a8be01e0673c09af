import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { useState } from "react";
import { useLocation } from "wouter";
import { client, explain } from "../api/client.ts";
import { offeredCommands } from "../ui/commands.ts";
import { PhaseIcon } from "../ui/facts.tsx";
import { includesWords, repositoryName } from "../ui/format.ts";
import { Keys } from "../ui/Keys.tsx";
import OpenDialog from "../ui/overlays/OpenDialog.tsx";

const SHOWN_TASKS = 8;

export default function Palette({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState("");
  const [picked, setPicked] = useState("");
  const search = typed.trim();
  const { data, error, isFetching } = useQuery({
    queryKey: ["tasks", "search", search],
    queryFn: ({ signal }) =>
      client.call("listTasks", { query: { search, archived: "any", limit: SHOWN_TASKS }, signal }),
    placeholderData: keepPreviousData,
    enabled: search !== "",
  });

  const tasks = (search && data?.items) || [];
  const sections = offeredCommands()
    .map(([section, commands]) => ({
      section,
      commands: commands.filter(({ label, keysOnly }) => !keysOnly && includesWords(`${section} ${label}`, search)),
    }))
    .filter(({ commands }) => commands.length > 0);
  // Tasks arrive after the typing, and Enter must always have something to act on.
  const values = [
    ...sections.flatMap(({ section, commands }) => commands.map(({ label }) => `${section} ${label}`)),
    ...tasks.map(({ id }) => id),
  ];

  /** The dialog goes first, since it holds the focus that a command may want. */
  function choose(run: () => void): void {
    onClose();
    setTimeout(run);
  }

  return (
    <OpenDialog title="Search and commands" bare wide onClose={onClose}>
      <Command
        label="Search and commands"
        shouldFilter={false}
        loop
        value={values.includes(picked) ? picked : (values[0] ?? "")}
        onValueChange={setPicked}
      >
        <Command.Input placeholder="Search tasks, or type a command" value={typed} onValueChange={setTyped} />
        <Command.List>
          {sections.map(({ section, commands }) => (
            <Command.Group key={section} heading={section}>
              {commands.map(({ label, icon: Icon, keys, run }) => (
                <Command.Item
                  key={label}
                  className="menu-item"
                  value={`${section} ${label}`}
                  onSelect={() => choose(run)}
                >
                  {Icon ? <Icon /> : <i className="lucide" />}
                  <span>{label}</span>
                  {keys && <Keys keys={keys} />}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
          {tasks.length > 0 && (
            <Command.Group heading="Tasks">
              {tasks.map(({ id, status, title, repo }) => (
                <Command.Item
                  key={id}
                  className="menu-item"
                  value={id}
                  onSelect={() => choose(() => navigate(`/tasks/${id}`))}
                >
                  <PhaseIcon status={status} />
                  <span className="truncate">{title}</span>
                  <small className="wide-only">{repositoryName(repo)}</small>
                </Command.Item>
              ))}
            </Command.Group>
          )}
        </Command.List>
        {values.length === 0 && !isFetching && <p className="empty">{error ? explain(error) : "Nothing matches."}</p>}
      </Command>
    </OpenDialog>
  );
}
