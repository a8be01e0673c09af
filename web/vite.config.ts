import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** Writes compressed copies for the server to send. Over plain HTTP, browsers accept only gzip. */
const precompress: Plugin = {
  name: "precompress",
  async writeBundle({ dir = "" }, bundle) {
    for (const name of Object.keys(bundle).filter((file) => /\.(js|css)$/.test(file))) {
      const path = join(dir, name);
      const bytes = await readFile(path);
      await writeFile(`${path}.gz`, gzipSync(bytes, { level: 9 }));
      await writeFile(`${path}.br`, brotliCompressSync(bytes));
    }
  },
};

/** Icons and small parts that several pages share would each be a request of their own. */
const SMALL_PARTS = /lucide-react|web\/(ui|ui\/images|api|task)\/[^/]+\.tsx?$|review\/(files|drafts|comments)\.ts$/;

export default defineConfig({
  root: import.meta.dirname,
  plugins: [react(), precompress],
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // The server's content security policy refuses data: addresses.
    assetsInlineLimit: 0,
    rolldownOptions: {
      output: {
        codeSplitting: {
          groups: [{ name: "shared", test: SMALL_PARTS, minShareCount: 2 }],
        },
      },
    },
  },
});
