// For rows that hold only the id of a repository or a person.
import type { Database } from "./database/client.ts";

export async function repositoryNames(db: Database, ids: string[]): Promise<Map<string, string>> {
  const rows = await db.repository.findMany({
    where: { id: { in: [...new Set(ids)] } },
    select: { id: true, name: true },
  });
  return new Map(rows.map(({ id, name }) => [id, name]));
}

export async function loginsOf(db: Database, ids: string[]): Promise<Map<string, string>> {
  const rows = await db.user.findMany({ where: { id: { in: [...new Set(ids)] } }, select: { id: true, login: true } });
  return new Map(rows.map(({ id, login }) => [id, login]));
}
