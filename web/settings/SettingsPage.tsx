import { Redirect } from "wouter";
import { NotFound } from "../app/NotFound.tsx";
import { useMe } from "../app/session.ts";
import { lazily } from "../ui/lazily.tsx";
import { NavLink } from "../ui/NavLink.tsx";
import { Tabs } from "../ui/Tabs.tsx";
import { useTitle } from "../ui/title.ts";

const FOR_ADMINS = [
  { title: "Repositories", Content: lazily(() => import("../environments/RepositoriesSettings.tsx")) },
  { title: "Models", Content: lazily(() => import("./models/ModelsSettings.tsx")) },
  { title: "GitHub", Content: lazily(() => import("./github/GitHubSettings.tsx")) },
  { title: "Notifications", Content: lazily(() => import("./notifications/NotificationSettings.tsx")) },
  { title: "Workers", Content: lazily(() => import("./workers/WorkersSettings.tsx")) },
  { title: "People", Content: lazily(() => import("./people/PeopleSettings.tsx")) },
  { title: "Budgets", Content: lazily(() => import("./people/BudgetSettings.tsx")) },
  { title: "Audit", Content: lazily(() => import("./people/AuditSettings.tsx")) },
];

const FOR_EVERYONE = [
  { title: "Knowledge", Content: lazily(() => import("./knowledge/KnowledgeSettings.tsx")) },
  { title: "Account", Content: lazily(() => import("./people/AccountSettings.tsx")) },
];

const pathOf = (title = "") => `/settings/${title.toLowerCase()}`;

export default function SettingsPage({ section }: { section: string | undefined }) {
  const { isAdmin } = useMe();
  const sections = isAdmin ? [...FOR_ADMINS, ...FOR_EVERYONE] : FOR_EVERYONE;
  const shown = sections.find(({ title }) => pathOf(title) === pathOf(section));
  useTitle(shown?.title ?? "Settings");

  if (!section) return <Redirect to={pathOf(sections[0]?.title)} replace />;
  if (!shown) return <NotFound>There are no such settings, or they are for admins.</NotFound>;
  return (
    <main className="page settings">
      <div className="stack">
        <h1>Settings</h1>
        <Tabs label="Settings">
          {sections.map(({ title }) => (
            <NavLink key={title} href={pathOf(title)}>
              {title}
            </NavLink>
          ))}
        </Tabs>
      </div>
      <shown.Content />
    </main>
  );
}
