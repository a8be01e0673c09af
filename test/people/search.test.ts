import fc from "fast-check";
import { afterAll, expect, inject, test } from "vitest";
import { connectDatabase } from "../../core/database/client.ts";
import { migrate } from "../../core/database/migrations.ts";
import { listTasks } from "../../core/tasks/listing.ts";
import { createDatabase } from "../support/services.ts";

const database = await createDatabase(inject("databaseUrl"));
await migrate(database.url);
const db = connectDatabase(database.url);
afterAll(() => db.$disconnect().then(database.drop));

const { id: userId } = await db.user.create({ data: { login: "someone" } });
await db.repository.createMany({
  data: ["large", "small"].map((id) => ({ id, name: id, cloneUrl: id, kind: "git", shared: id === "small" })),
});
const tasks = Array.from({ length: 1100 }, (_, index) => ({
  id: `task${index + 1}`,
  number: index + 1,
  repositoryId: index % 50 ? "large" : "small",
  words: `common rare${index % 500} only${index + 1}x`,
}));
await db.task.createMany({ data: tasks.map((task) => ({ ...task, userId, title: "", attempts: 1 })) });

test("a search gives the newest that one may see, among the tasks that are skimmed or past them", async () => {
  const query = fc.record({
    role: fc.constantFrom("admin", "member"),
    search: fc.constantFrom("comm", "ommon", "rare10", "rare100 common", "only100x", "only101x", "only102x"),
    cursor: fc.constantFrom(1100, 1099, 1000, 700),
    limit: fc.constantFrom(1, 4, 50),
  });
  const property = fc.asyncProperty(query, async ({ role, search, cursor, limit }) => {
    const actor = { id: userId, role } as never;
    const { items } = await listTasks({ db, config: {} } as never, actor, { search, cursor: String(cursor), limit });
    const expected = tasks
      .filter(({ number, repositoryId }) => number <= cursor && (role === "admin" || repositoryId === "small"))
      .filter(({ words }) => search.split(" ").every((word) => ` ${words}`.includes(` ${word}`)))
      .slice(-limit);
    expect(items.map(({ id }) => id)).toEqual(expected.map(({ id }) => id).reverse());
  });
  await fc.assert(property, { seed: 1 });
});
