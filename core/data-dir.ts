import { homedir } from "node:os";
import { join } from "node:path";

export function defaultDataDir(): string {
  // Under root, PostgreSQL runs as another user, who cannot enter root's home.
  if (process.getuid?.() === 0) return "/var/lib/drydock";
  return join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "drydock");
}
