import { useEffect } from "react";
import useLocalStorageState from "use-local-storage-state";
import { navigate } from "wouter/use-browser-location";
import type { Task } from "../../protocol/task.ts";
import { onMove } from "../api/live.ts";
import { GROUP_LOOKS } from "../ui/groups.ts";
import { useMe } from "./session.ts";

type Scope = "off" | "mine" | "all";

/** A task that stopped longer ago than this is no news, whatever else has changed about it. */
const NEWS_MS = 10_000;

/** Has the browser say when a task comes to need a person, unless the dashboard is in front. */
export function useNotifications() {
  const { login } = useMe();
  const [scope, store] = useLocalStorageState<Scope>("drydock.notifications", { defaultValue: "off" });

  useEffect(() => {
    if (scope === "off") return;
    return onMove((task, before) => {
      if ((scope === "all" || task.submitter === login) && isNews(task, before) && !document.hasFocus()) notify(task);
    });
  }, [scope, login]);

  async function setScope(wanted: Scope): Promise<void> {
    if (wanted !== "off") await requirePermission();
    store(wanted);
  }
  return { scope, setScope };
}

async function requirePermission(): Promise<void> {
  if (!isSecureContext) throw new Error("Browsers allow notifications only over HTTPS, or on localhost.");
  if (!("Notification" in window)) throw new Error("This browser cannot show notifications.");
  if ((await Notification.requestPermission()) === "granted") return;
  throw new Error("The browser blocks notifications from this address. Allow them in its site settings.");
}

function isNews({ group, archived, endedAt }: Task, before: Task | undefined): boolean {
  if (archived || (group !== "needs_you" && group !== "review")) return false;
  return before ? before.endedAt !== endedAt : Date.now() - Date.parse(endedAt ?? "") < NEWS_MS;
}

function notify({ id, title, group, endedAt, error, waitingFor }: Task): void {
  // With one tag, several open tabs show one notification.
  const options = { body: error ?? waitingFor?.message, tag: `${id} ${endedAt}`, icon: "/icon.svg" };
  try {
    new Notification(`${GROUP_LOOKS[group].label}: ${title}`, options).onclick = () => {
      window.focus();
      navigate(`/tasks/${id}`);
    };
  } catch {
    // Chrome on Android grants the permission, but shows notifications only for a service worker.
  }
}
