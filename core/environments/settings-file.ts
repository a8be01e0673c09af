import { type Document, isAlias, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { MAX_SETTINGS_BYTES, RepoSettings } from "../../protocol/repo-settings.ts";
import { Failure, messageOf } from "../failure.ts";

/** Reads `.drydock.yml`. Whatever is wrong with it is reported with its line. */
export function parseSettings(name: string, bytes: Uint8Array): RepoSettings {
  const broken = (problem: string): Failure => new Failure("bad_settings", `${name}${problem}. Mend it, then retry.`);
  try {
    return parse(bytes, broken);
  } catch (error) {
    throw error instanceof RangeError ? broken(" is nested too deeply") : error;
  }
}

function parse(bytes: Uint8Array, broken: (problem: string) => Failure): RepoSettings {
  if (bytes.length > MAX_SETTINGS_BYTES) throw broken(` is larger than ${MAX_SETTINGS_BYTES} bytes`);
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const at = (offset: number, problem: string): Failure =>
    broken(`, line ${lineCounter.linePos(offset).line}: ${problem}`);

  // The failsafe schema reads every scalar as text, so `test: true` is a command and `VERSION: 1.10` keeps its zero.
  const document = parseDocument(text, { schema: "failsafe", lineCounter, prettyErrors: false, logLevel: "error" });
  const undecodable = text.search(/[\0\uFFFD]/);
  if (undecodable >= 0) throw at(undecodable, "the file is not saved as UTF-8");
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const pasted = text.search(/(?<=^ *|[:-])\u00A0/m);
    throw pasted < 0 ? at(error.pos[0], error.message) : at(pasted, "a no-break space stands where a plain one must");
  }
  visit(document, {
    Node(_, node) {
      // As in `test: ! grep …`, which would silently lose its first word.
      const misread = node.tag ? "!" : isAlias(node) && !node.resolve(document) && "*";
      if (misread) throw at(node.range?.[0] ?? 0, `a value that starts with ${misread} needs quotes`);
    },
  });

  tidyKeys(document.contents, (offset, key) => at(offset, `${key} is given twice`));
  const parsed = RepoSettings.safeParse(contentsOf(document, broken) || {});
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues as [z.core.$ZodIssue];
  const unknown = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
  const path = [...issue.path, ...unknown];
  const known = issue.path.length ? "" : `. The settings are ${Object.keys(RepoSettings.shape).join(", ")}`;
  throw at(
    offsetOf(document, path),
    `${path.join(".") || "the file"} ${unknown.length ? `is not a setting${known}` : issue.message}`,
  );
}

/** Aliases can expand without bound, which the library refuses. */
function contentsOf(document: Document, broken: (problem: string) => Failure): unknown {
  try {
    return document.toJS();
  } catch (error) {
    throw broken(` cannot be read: ${messageOf(error)}`);
  }
}

/** Takes keys in any letter case, and a key with no value as no key. Variables' names and values stay as they are. */
function tidyKeys(node: unknown, duplicate: (offset: number, key: string) => Failure): void {
  if (!isMap(node)) return;
  const seen = new Set<string>();
  for (const { key, value } of node.items) {
    if (!isScalar(key)) continue;
    const name = String(key.value).toLowerCase();
    if (seen.has(name)) throw duplicate(key.range?.[0] ?? 0, name);
    seen.add(name);
    key.value = name;
    if (name !== "env") tidyKeys(value, duplicate);
  }
  node.items = node.items.filter(({ value }) => value && !(isScalar(value) && /^(|~|null)$/.test(String(value.value))));
}

function offsetOf(document: Document, path: PropertyKey[]): number {
  const parent = path.length > 1 ? document.getIn(path.slice(0, -1), true) : document.contents;
  const pair = isMap(parent) ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1)) : undefined;
  const node = pair?.key ?? document.getIn(path, true);
  return (isNode(node) && node.range?.[0]) || 0;
}
