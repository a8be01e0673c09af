// A repository's own `setup` may do two things: install dependencies, and build from the source.
// A snapshot keeps the first. The second must be done again when the source changes.

const WORD = String.raw`[ \t]+(?:[^\s;&|()<>'"$#\\]|'[^'\n]*'|"[^"$\n]*")+`;
const INSTALLS = [
  "npm (?:ci|install|i)|pnpm (?:install|i)|yarn(?: install|(?= -|[ \\t]*$|[ \\t]*[;&]))|bun install|corepack \\w+",
  "(?:uv |[\\w./]*python3? -m |[\\w./]*/)?pip3? install|(?:uv|python3? -m) venv|(?:source|\\.) \\S*/activate",
  "uv sync|poetry install|go mod download|cargo fetch|bundle install",
  "(?:npx )?playwright install",
];
const INSTALL = new RegExp(
  String.raw`(?<=(?:^|&&|[;(])[ \t]{0,100})(?:${INSTALLS.join("|")})(?:${WORD})*(?=[ \t]*(?:$|&&|[;)]))`,
  "gm",
);
/** `pip install .` copies the source. With `-e` it only points there. */
const COPIES_SOURCE = /pip3? install.*(?<!-e|--editable|-r|--requirement|-c)\s['"]?\./;
const DOES_NOTHING = /^(?:[\s;()]|&&|true|(?:cd|export) [^\n;&|(`]*(?![^\n;&|(`])|#.*(?!.))*$/;

export interface SetupSteps {
  installs: boolean;
  /** The commands with their plain installs taken out, or none if that leaves nothing. */
  rest: string[];
}

export function splitSetup(commands: string[]): SetupSteps {
  const rest = commands.map((command) =>
    command.replace(INSTALL, (found) => (COPIES_SOURCE.test(found) ? found : "true")),
  );
  return {
    installs: rest.some((command, index) => command !== commands[index]),
    rest: rest.every((command) => DOES_NOTHING.test(command)) ? [] : rest,
  };
}

/** Whether a file that set-up read is one that it ran, and so a part of set-up itself. */
export function isSetupScript(path: string, commands: string[]): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const named = commands.some((command) => command.split(/[\s/;&|()'"]/).includes(name));
  return /\.(ba)?sh$|^(GNUm|[Mm])akefile$/.test(name) || (named && /^[^.]+$|\.([cm]?[jt]s|py|rb|pl)$/.test(name));
}
