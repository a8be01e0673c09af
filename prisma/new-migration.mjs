// Writes the SQL that takes the committed schema to the edited one, with Prisma's WebAssembly engine,
// so that no native engine has to be downloaded. The database is only asked for its version.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import { SchemaEngine } from "@prisma/schema-engine-wasm";
import { execa } from "execa";

const [name, connectionString] = process.argv.slice(2);
if (!name || !connectionString) throw new Error("Usage: npm run migration -- NAME POSTGRESQL_URL");

const folder = new URL("migrations/", import.meta.url);
const isFirst = (await readdir(folder)).length === 0;

/** @type {(paths: string[], read: (path: string) => Promise<string>) => Promise<{path: string, content: string}[]>} */
const readAll = (paths, read) => Promise.all(paths.map(async (path) => ({ path, content: await read(path) })));

const edited = await readAll(await readdir("prisma/schema"), (name) => readFile(`prisma/schema/${name}`, "utf8"));
const committed = await readAll(
  (await execa({ lines: true })`git ls-tree --name-only HEAD prisma/schema/`).stdout,
  async (path) => (await execa`git show HEAD:${path}`).stdout,
);

const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaPg({ connectionString, allowExitOnIdle: true }));
const engine = await SchemaEngine.new(
  { datamodels: edited.map(({ path, content }) => [path, content]) },
  () => {},
  adapter,
);
const { stdout } = await engine.diff({
  from: isFirst ? { tag: "empty" } : { tag: "schemaDatamodel", files: committed },
  to: { tag: "schemaDatamodel", files: edited },
  script: true,
  exitCode: null,
  filters: { externalTables: [], externalEnums: [] },
});
await writeFile(new URL(`${Date.now()}_${name}.sql`, folder), `-- Up Migration\n\n${stdout}`);
