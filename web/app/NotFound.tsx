import { Link } from "wouter";
import { useTitle } from "../ui/title.ts";

export function NotFound({ children }: { children: string }) {
  useTitle("Not found");
  return (
    <main className="centered">
      <h1>Not found</h1>
      <p className="muted">{children}</p>
      <Link href="/" className="button">
        Back to tasks
      </Link>
    </main>
  );
}
