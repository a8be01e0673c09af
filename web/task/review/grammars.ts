import type { Syntax } from "refractor/core";

/** By a file's extension, or by its name if it has none. Each is fetched when a file needs it. */
const GRAMMARS: Record<string, () => Promise<{ default: Syntax }>> = {
  "sh bash zsh": () => import("refractor/bash"),
  "c h": () => import("refractor/c"),
  "cpp cc cxx hpp": () => import("refractor/cpp"),
  cs: () => import("refractor/csharp"),
  css: () => import("refractor/css"),
  dart: () => import("refractor/dart"),
  dockerfile: () => import("refractor/docker"),
  "ex exs": () => import("refractor/elixir"),
  go: () => import("refractor/go"),
  "graphql gql": () => import("refractor/graphql"),
  "tf hcl": () => import("refractor/hcl"),
  "ini cfg": () => import("refractor/ini"),
  java: () => import("refractor/java"),
  "json jsonc": () => import("refractor/json"),
  "js jsx mjs cjs": () => import("refractor/jsx"),
  "kt kts": () => import("refractor/kotlin"),
  lua: () => import("refractor/lua"),
  "makefile mk": () => import("refractor/makefile"),
  "md mdx": () => import("refractor/markdown"),
  "html xml svg vue svelte": () => import("refractor/markup"),
  "pl pm": () => import("refractor/perl"),
  php: () => import("refractor/php"),
  proto: () => import("refractor/protobuf"),
  "py pyi": () => import("refractor/python"),
  r: () => import("refractor/r"),
  "rb rake gemfile": () => import("refractor/ruby"),
  rs: () => import("refractor/rust"),
  scala: () => import("refractor/scala"),
  scss: () => import("refractor/scss"),
  sql: () => import("refractor/sql"),
  swift: () => import("refractor/swift"),
  toml: () => import("refractor/toml"),
  tsx: () => import("refractor/tsx"),
  "ts mts cts": () => import("refractor/typescript"),
  "yml yaml": () => import("refractor/yaml"),
};

export function extensionOf(path: string): string {
  return path.replace(/^.*[./]/s, "").toLowerCase();
}

export async function loadGrammar(extension: string): Promise<Syntax | undefined> {
  const [, load] = Object.entries(GRAMMARS).find(([names]) => names.split(" ").includes(extension)) ?? [];
  return (await load?.())?.default;
}
