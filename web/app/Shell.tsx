import "./shell.css";
import { WifiOff } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import { Link } from "wouter";
import { useLiveConnection } from "../api/live.ts";
import { NavLink } from "../ui/NavLink.tsx";

export function Shell({ children }: { children: ReactNode }) {
  const { offline } = useLiveConnection();
  return (
    <>
      <header className="top-bar">
        <Link href="/" className="brand">
          <img src="/icon.svg" alt="" width={22} height={22} />
          <span>Drydock</span>
        </Link>
        <nav aria-label="Main">
          <NavLink href="/">Tasks</NavLink>
          <NavLink href="/environments">Environments</NavLink>
          <NavLink href="/settings">Settings</NavLink>
        </nav>
        <div role="status" className="connection">
          {offline && (
            <span className="badge" data-tone="warning">
              <WifiOff />
              Offline<span className="wide-only">· reconnecting</span>
            </span>
          )}
        </div>
      </header>
      <Suspense>{children}</Suspense>
    </>
  );
}
