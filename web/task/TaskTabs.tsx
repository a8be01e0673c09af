import { useLocation, useSearchParams } from "wouter";
import type { Task } from "../../protocol/task.ts";
import { isCheck } from "../api/tasks.ts";
import { Badge } from "../ui/Badge.tsx";
import { useCommands } from "../ui/commands.ts";
import { NavLink } from "../ui/NavLink.tsx";
import { Tabs } from "../ui/Tabs.tsx";

export function TaskTabs({ task, files, hasTerminal }: { task: Task; files: number; hasTerminal: boolean }) {
  const [, navigate] = useLocation();
  const attempt = useSearchParams()[0].get("attempt");
  const search = attempt ? `?${new URLSearchParams({ attempt })}` : "";
  const tabs = [
    { name: isCheck(task) ? "Log" : "Transcript", path: search },
    !isCheck(task) && { name: "Changes", path: `/changes${search}`, count: files },
    { name: "Tests", path: `/tests${search}` },
    task.attempts > 1 && { name: "Attempts", path: "/attempts", count: task.attempts },
    hasTerminal && { name: "Terminal", path: `/terminal${search}` },
  ]
    .filter((tab) => tab !== false)
    .map((tab) => ({ ...tab, href: `/tasks/${task.id}${tab.path}` }));

  useCommands(
    "Task",
    tabs.map(({ name, href }, index) => ({
      label: `Show the ${name.toLowerCase()}`,
      keys: String(index + 1),
      run: () => navigate(href),
    })),
  );

  return (
    <Tabs label="Task">
      {tabs.map(({ name, href, count }) => (
        <NavLink key={name} href={href}>
          {name}
          {count ? <Badge>{count.toLocaleString("en")}</Badge> : null}
        </NavLink>
      ))}
    </Tabs>
  );
}
