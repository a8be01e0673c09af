import { CalendarClock, ChartColumn, ChartGantt, ListTodo, type LucideIcon, Settings } from "lucide-react";
import { Link, useLocation, useSearchParams } from "wouter";
import { useCounts } from "../api/lists.ts";
import { useCommands } from "../ui/commands.ts";
import { GROUP_LOOKS } from "../ui/groups.ts";

const PAGES = [
  { label: "Tasks", href: "/", icon: ListTodo, keys: "g t" },
  { label: "Timeline", href: "/timeline", icon: ChartGantt, keys: "g l" },
  { label: "Automations", href: "/automations", icon: CalendarClock, keys: "g a" },
  { label: "Usage", href: "/usage", icon: ChartColumn, keys: "g u" },
  { label: "Settings", href: "/settings", icon: Settings, keys: "g s" },
];

const VIEWS = (["needs_you", "review", "working"] as const).map((group) => ({
  ...GROUP_LOOKS[group],
  group,
  href: `/?group=${group}`,
  keys: `g ${group[0]}`,
}));

export function Navigation() {
  const [path, navigate] = useLocation();
  const [search] = useSearchParams();
  const { data: counts } = useCounts();
  const view = path === "/" ? VIEWS.find(({ group }) => group === search.get("group")) : undefined;
  const page = PAGES.findLast(({ href }) => path.replace(/^\/batches/, "/automations").startsWith(href));

  useCommands(
    "Go to",
    [...PAGES, ...VIEWS].map(({ label, icon, keys, href }) => ({ label, icon, keys, run: () => navigate(href) })),
  );

  return (
    <nav aria-label="Main">
      {PAGES.map((one) => (
        <Item key={one.href} {...one} current={!view && one === page} />
      ))}
      <div className="views">
        {VIEWS.map((one) => (
          <Item key={one.href} {...one} current={one === view} tasks={counts?.[one.group]} />
        ))}
      </div>
    </nav>
  );
}

interface ItemProps {
  label: string;
  href: string;
  icon: LucideIcon;
  tone?: string;
  current: boolean;
  tasks?: number;
}

function Item({ label, href, icon: Icon, tone = "neutral", current, tasks }: ItemProps) {
  return (
    <Link href={href} aria-current={current ? "page" : undefined} data-tone={tone}>
      <Icon />
      <span className="label">{label}</span>
      {tasks ? <span className="tally">{tasks.toLocaleString("en")}</span> : null}
    </Link>
  );
}
