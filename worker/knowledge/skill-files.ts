import { posix } from "node:path";
import { parseDocument } from "yaml";
import { headline } from "../../core/text.ts";
import type { ContextFile } from "../../protocol/events.ts";
import { firstBytes, type Tree } from "./tree.ts";

const MAX_SKILLS = 300;
const MAX_SKILL_BYTES = 64 << 10;
const MAX_FRONT_MATTER_LENGTH = 16 << 10;

/** Where agents keep skills. Of two with one name, the one in the earlier folder wins. */
const HOMES = [".agents", ".claude", ".codex", ".github", ".opencode", ".cursor"].map((folder) => `${folder}/skills`);

export interface Skill {
  name: string;
  description: string;
  path: string;
  body: string;
}

export interface Skills {
  usable: Skill[];
  skipped: ContextFile[];
}

export async function readSkills(tree: Tree): Promise<Skills> {
  const homes = await Promise.all(HOMES.map(async (home) => `${(await tree.target(home)) ?? home}/`));
  const paths = [...new Set(homes)].flatMap((home) =>
    tree.paths.flatMap((path) => {
      if (!path.startsWith(home)) return [];
      if (/\/skill\.md$/i.test(path)) return [path];
      // What lies directly in a home may be a link to a skill's folder.
      return path.includes("/", home.length) ? [] : [`${path}/SKILL.md`];
    }),
  );

  const usable = new Map<string, Skill>();
  const skipped: ContextFile[] = [];
  const skip = (name: string, detail: string): unknown =>
    skipped.push({ kind: "skill", name, state: "skipped", detail });
  for (const [path, text] of await tree.read(paths.slice(0, MAX_SKILLS))) {
    const skill = parseSkill(path, text);
    const rival = typeof skill !== "string" && usable.get(skill.name);
    if (typeof skill === "string") skip(path, skill);
    else if (!rival) usable.set(skill.name, skill);
    else if (rival.body !== skill.body) skip(path, `${rival.path} has the same name.`);
  }
  if (paths.length > MAX_SKILLS) skip(`${paths.length - MAX_SKILLS} more`, `Only ${MAX_SKILLS} skills are read.`);
  return { usable: [...usable.values()], skipped };
}

/** The skill, or why it cannot be used. */
function parseSkill(path: string, text: string): Skill | string {
  const [head, yaml = ""] =
    /^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)/s.exec(text.slice(0, MAX_FRONT_MATTER_LENGTH)) ?? [];
  if (!head) return 'It does not start with a name and a description between two lines of "---".';
  const document = parseDocument(yaml, { schema: "failsafe", logLevel: "silent" });
  const field = (key: string): string => {
    // Many skills have an unquoted colon in their description, which YAML refuses.
    const value = document.errors.length
      ? new RegExp(`^${key}:(?: *[>|][+-]?$)?(.*(?:\\n[ \\t].*)*)`, "m")
          .exec(yaml)?.[1]
          ?.trim()
          .replace(/^(["'])(.*)\1$/s, "$2")
      : document.get(key);
    return typeof value === "string" ? headline(value.replaceAll("\n", " "), 1024) : "";
  };

  const description = field("description");
  if (!description) return "It has no description.";
  if (/^true$/i.test(field("disable-model-invocation"))) return "It is marked as only for people to start.";
  const name = headline(field("name") || posix.basename(posix.dirname(path)), 64);
  const whole = text.slice(head.length).trim();
  const body = firstBytes(whole, MAX_SKILL_BYTES);
  return {
    name,
    description,
    path,
    body: body.length < whole.length ? `${body}\n[Cut. Read the file for the rest.]` : body,
  };
}
