import { createInterface } from "node:readline";
import { EXIT } from "./exit-codes.ts";
import { checkToken, forgetLogin, likelyUrl, originOf, saveLogin } from "./logins.ts";
import { print, printJson, tell } from "./output.ts";
import { Server } from "./server.ts";

export async function login(address: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const link = address?.trim() ?? likelyUrl();
  const url = originOf(link);
  // The link that `drydock up` prints carries the token.
  const token = checkToken(new URLSearchParams(new URL(link).hash.slice(1)).get("token") ?? (await readToken(url)));
  const me = await new Server({ url, token }).call("getMe", {});
  const file = saveLogin({ url, token });
  if (json) printJson({ url, ...me });
  else print(`Logged in to ${url} as ${me.login} (${me.role}). The token is in ${file}.`);
}

export function logout({ json }: { json?: boolean }): void {
  forgetLogin();
  if (json) printJson({});
  else print("Logged out. The token itself stays valid until it is revoked in the dashboard.");
}

/** Not from an option, which would end up in the shell's history. */
async function readToken(url: string): Promise<string> {
  // As a terminal with nowhere to echo to, it hides what is typed.
  const lines = createInterface({ input: process.stdin, terminal: process.stdin.isTTY });
  lines.on("SIGINT", () => process.exit(EXIT.interrupted));
  if (process.stdin.isTTY) tell(`Make a token at ${url}/settings, paste it here, and press Enter. It will not show.`);
  for await (const line of lines) {
    if (!line.trim()) continue;
    lines.close();
    return line.trim();
  }
  return "";
}
