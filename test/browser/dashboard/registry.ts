import { execFileSync } from "node:child_process";
import { createRepo } from "../../support/git.ts";
import { serve } from "../../support/loopback.ts";

const MANIFEST = { name: "@acme/polite", version: "1.0.0" };

/** An npm registry that has one package. */
export async function startRegistry() {
  const { path: cwd } = createRepo({ "package.json": JSON.stringify(MANIFEST), "index.js": "" });
  const tarball = execFileSync("git", ["archive", "--format=tgz", "--prefix=package/", "HEAD"], { cwd });
  return serve(async ({ url, headers }, response) => {
    const version = { ...MANIFEST, dist: { tarball: `http://${headers.host}/polite.tgz` } };
    const entry = { name: MANIFEST.name, "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } };
    response.end(url.endsWith(".tgz") ? tarball : JSON.stringify(entry));
  });
}
