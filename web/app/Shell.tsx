import "./shell.css";
import { Keyboard, Search, SquarePen, WifiOff } from "lucide-react";
import { type ReactNode, Suspense, useEffect, useState } from "react";
import { Link, useLocation } from "wouter";
import { useLiveConnection } from "../api/live.ts";
import { useCommands } from "../ui/commands.ts";
import { lazily } from "../ui/lazily.tsx";
import { Tooltip } from "../ui/Tooltip.tsx";
import { Navigation } from "./Navigation.tsx";
import { Preferences } from "./Preferences.tsx";
import { useMe } from "./session.ts";

const Palette = lazily(() => import("./Palette.tsx"));
const Shortcuts = lazily(() => import("./Shortcuts.tsx"));

export function Shell({ children }: { children: ReactNode }) {
  const { canWrite } = useMe();
  const [path, navigate] = useLocation();
  const [overlay, setOverlay] = useState<"palette" | "shortcuts">();
  const close = () => setOverlay(undefined);
  const search = () => setOverlay("palette");
  const showShortcuts = () => setOverlay("shortcuts");
  // The composer takes the focus whenever this state is new.
  const compose = () => navigate(path === "/" ? `/${location.search}` : "/", { state: { compose: Date.now() } });

  // Each page starts at its top.
  useEffect(() => void scrollTo(0, 0), [path]);
  useCommands("General", [
    canWrite && { label: "New task", icon: SquarePen, keys: "c", run: compose },
    { label: "Search and commands", keys: "$mod+k", keysOnly: true, run: search },
    { label: "Keyboard shortcuts", icon: Keyboard, keys: "?", run: showShortcuts },
  ]);

  return (
    <div className="shell">
      <header className="bar">
        <Link href="/" className="brand" aria-label="Drydock">
          <img src="/icon.svg" alt="" width={22} height={22} />
          <span>Drydock</span>
        </Link>
        <div className="bar-tools">
          <Tooltip text="Search and commands" keys="$mod+k">
            <button type="button" className="button quiet icon" aria-label="Search and commands" onClick={search}>
              <Search />
            </button>
          </Tooltip>
          {canWrite && (
            <Tooltip text="New task" keys="c">
              <button type="button" className="button icon wide-only" aria-label="New task" onClick={compose}>
                <SquarePen />
              </button>
            </Tooltip>
          )}
        </div>
        <Navigation />
        <Connection />
        <Preferences showShortcuts={showShortcuts} />
      </header>
      <Suspense>{children}</Suspense>
      {overlay === "palette" && <Palette onClose={close} />}
      {overlay === "shortcuts" && <Shortcuts onClose={close} />}
    </div>
  );
}

function Connection() {
  const { offline } = useLiveConnection();
  return (
    <div role="status" className="connection">
      {offline && (
        <span className="badge" data-tone="warning">
          <WifiOff />
          Offline<span className="wide-only">· reconnecting</span>
        </span>
      )}
    </div>
  );
}
