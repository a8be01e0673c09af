import { basename } from "node:path/posix";
import { forEachChild, parse, type SyntaxNode } from "unbash";

/** Programs that run the command in their arguments. */
const WRAPPERS = /^(command|env|exec|find|nice|nohup|npx|setsid|stdbuf|sudo|time|timeout|xargs)$/;
const SHELLS = /^(ba|da|z)?sh$/;
const MAX_NESTING = 4;
const MAX_WRAPPER_WORDS = 16;

/** A simple command, as each of the word lists that a rule may be meant for. The first is the command as written. */
export type Spellings = string[];

/** Every simple command of a script: in pipes, loops, substitutions, `eval` and `bash -c`. */
export function commandsIn(script: string, nesting = 0, seen = new Set([""])): Spellings[] {
  // Wrappers inside wrappers lead to the same scripts in very many ways.
  if (seen.has(script)) return [];
  seen.add(script);
  const found: Spellings[] = [];
  const visit = (node: SyntaxNode): void => {
    if (node.type === "Command" && node.name) {
      const words = [
        node.name.value,
        ...node.args.map((arg) => ("value" in arg && arg.type === "Word" ? arg.value : arg.text)),
      ];
      const lists = wordLists(words);
      found.push([words, ...lists].map((list) => list.join(" ")));
      if (nesting < MAX_NESTING)
        found.push(...lists.flatMap((list) => commandsIn(innerScript(list), nesting + 1, seen)));
    }
    forEachChild(node, visit);
  };
  visit(parse(script));
  return found;
}

/** A wrapper's own options are unknown, so its command may begin at any word. */
function wordLists(words: string[]): string[][] {
  const starts = WRAPPERS.test(basename(words[0] ?? "")) ? Math.min(words.length, MAX_WRAPPER_WORDS) : 1;
  return Array.from({ length: starts }, (_, start) => [basename(words[start] ?? ""), ...words.slice(start + 1)]);
}

function innerScript([program = "", ...args]: string[]): string {
  if (program === "eval") return args.join(" ");
  const flag = args.findIndex((arg) => /^-\w*c\w*$/.test(arg));
  return (SHELLS.test(program) && flag >= 0 && args[flag + 1]) || "";
}

/** A pattern is the start of a command, up to the end of a word. `*` stands for any text. */
export function matchesCommand(pattern: string, command: string): boolean {
  const [first = "", ...rest] = `${pattern.trim().replace(/\s+/g, " ").replace(/ \*$/, "")} `.split("*");
  const text = `${command} `;
  let at = text.startsWith(first) ? first.length : -1;
  for (const piece of rest) {
    const found = at < 0 ? -1 : text.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0;
}
