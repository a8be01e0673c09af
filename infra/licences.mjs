import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^\/.*\/node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)/i;

/**
 * Puts the licences of the packages in a bundle beside it, as they ask of whoever passes their code on.
 * @returns {import("rolldown").Plugin}
 */
export function licences() {
  return {
    name: "licences",
    generateBundle(_options, bundle) {
      const modules = Object.values(bundle).flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
      const folders = new Set(modules.flatMap((id) => PACKAGE_FOLDER.exec(id)?.[0] ?? []));
      const source = [...new Set([...folders].map(noticeOf))].sort().join("\n\n");
      this.emitFile({ type: "asset", fileName: "LICENCES.txt", source });
    },
  };
}

/**
 * @param {string} folder
 * @returns {string}
 */
function noticeOf(folder) {
  const read = (/** @type {string} */ name) => readFileSync(join(folder, name), "utf8").trim();
  const { name, version, license = "see below" } = JSON.parse(read("package.json"));
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (file) => file.isFile() && NOTICE_FILE.test(file.name),
  );
  return [`# ${name} ${version} (${license})`, ...files.map((file) => read(file.name))].join("\n\n");
}
