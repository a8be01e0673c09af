import { Bell, BellOff, BellRing, Keyboard, LogOut, Monitor, Moon, Sun } from "lucide-react";
import { useCommands } from "../ui/commands.ts";
import { Menu } from "../ui/Menu.tsx";
import { toastError } from "../ui/toast.ts";
import { useNotifications } from "./notifications.ts";
import { useMe, useSignOut } from "./session.ts";
import { useTheme } from "./theme.ts";

const THEMES = [
  { value: "system", label: "System theme", icon: Monitor },
  { value: "light", label: "Light theme", icon: Sun },
  { value: "dark", label: "Dark theme", icon: Moon },
] as const;

const NOTIFICATIONS = [
  { value: "off", label: "No notifications", icon: BellOff },
  { value: "mine", label: "Notify me of my tasks", icon: Bell },
  { value: "all", label: "Notify me of all tasks", icon: BellRing },
] as const;

/** The menu under the user's name. What it sets is kept in this browser. */
export function Preferences({ showShortcuts }: { showShortcuts: () => void }) {
  const { login } = useMe();
  const signOut = useSignOut();
  const { scope, setScope } = useNotifications();
  const [theme, setTheme] = useTheme();

  const themes = THEMES.map(({ value, ...look }) => ({
    ...look,
    checked: value === theme,
    run: () => setTheme(value),
  }));
  const notifications = NOTIFICATIONS.map(({ value, ...look }) => ({
    ...look,
    checked: value === scope,
    run: () => void setScope(value).catch(toastError),
  }));
  useCommands("Preferences", [...themes, ...notifications]);

  return (
    <Menu
      items={[
        ...themes,
        "separator",
        ...notifications,
        "separator",
        { label: "Keyboard shortcuts", icon: Keyboard, keys: "?", run: showShortcuts },
        { label: "Sign out", icon: LogOut, run: () => signOut.mutate(undefined, { onError: toastError }) },
      ]}
    >
      <button type="button" className="button quiet account" aria-label={`Preferences of ${login}`}>
        <span className="avatar" data-initial={login[0]} />
        <span className="label truncate">{login}</span>
      </button>
    </Menu>
  );
}
