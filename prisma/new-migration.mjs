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
const edited = await readFile(new URL("schema.prisma", import.meta.url), "utf8");
const isFirst = (await readdir(folder)).length === 0;

/** @type {(content: string) => import("@prisma/schema-engine-wasm").DiffTarget} */
const schema = (content) => ({ tag: "schemaDatamodel", files: [{ path: "schema.prisma", content }] });

const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaPg({ connectionString, allowExitOnIdle: true }));
const engine = await SchemaEngine.new({ datamodels: [["schema.prisma", edited]] }, () => {}, adapter);
const { stdout } = await engine.diff({
  from: isFirst ? { tag: "empty" } : schema((await execa`git show HEAD:prisma/schema.prisma`).stdout),
  to: schema(edited),
  script: true,
  exitCode: null,
  filters: { externalTables: [], externalEnums: [] },
});
await writeFile(new URL(`${Date.now()}_${name}.sql`, folder), `-- Up Migration\n\n${stdout}`);
