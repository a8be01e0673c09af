import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";

export function NavLink({ href, children }: { href: string; children: ReactNode }) {
  const [path] = useLocation();
  return (
    <Link href={href} aria-current={path === href.split("?")[0] ? "page" : undefined}>
      {children}
    </Link>
  );
}
