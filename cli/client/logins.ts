// Which server a command talks to, and with which token.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { defaultDataDir } from "../../core/data-dir.ts";
import { Failure } from "../../core/failure.ts";

export interface Login {
  url: string;
  token: string;
}

const FILE = "login.json";

/** The variables come first, then `drydock login`, then the Drydock that runs on this machine. */
export function findLogin(): Login {
  const [named, token] = [variable("DRYDOCK_URL"), variable("DRYDOCK_TOKEN")];
  const url = named && originOf(named);
  if (url && token) return { url, token: checkToken(token) };

  // Whoever names a data folder means the Drydock in it.
  const known = variable("DRYDOCK_DATA_DIR") ? [localLogin(), savedLogin()] : [savedLogin(), localLogin()];
  // A stored token goes only to the server that it came from.
  const login = known.find((login) => login && (!url || isSameServer(login.url, url)));
  if (token) return { url: login?.url ?? localUrl(), token: checkToken(token) };
  if (login) return login;
  throw new Failure(
    "not_logged_in",
    url
      ? `There is no token for ${url}. Run \`drydock login ${url}\`, or set DRYDOCK_TOKEN.`
      : "No Drydock is running here. Start one with `drydock up`, or reach another with `drydock login URL`.",
  );
}

/** Where the user most likely wants to log in, if they do not say. */
export function likelyUrl(): string {
  return variable("DRYDOCK_URL") ?? savedLogin()?.url ?? localLogin()?.url ?? localUrl();
}

/** Returns the file's path. */
export function saveLogin(login: Login): string {
  writePrivately(savedFile(), login);
  return savedFile();
}

export function forgetLogin(): void {
  rmSync(savedFile(), { force: true });
}

/** Lets whoever can read the data folder use the command line with no login. Returns the way to take that back. */
export function offerLocalLogin(dataDir: string, login: Login): () => Promise<void> {
  const file = join(dataDir, FILE);
  writePrivately(file, { ...login, pid: process.pid });
  return async () => rmSync(file, { force: true });
}

export function originOf(address: string): string {
  const url = URL.parse(address);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url.origin;
  throw new Failure("bad_url", "Drydock's address must start with http:// or https://.");
}

export function checkToken(token: string): string {
  if (/^[!-~]+$/.test(token)) return token;
  throw new Failure("bad_token", "The token is empty, or holds a space or another character that no token has.");
}

function savedLogin(): Login | undefined {
  return read(savedFile());
}

/** A Drydock that was killed leaves its file behind, and by now another program may have its port. */
function localLogin(): Login | undefined {
  const login = read(join(variable("DRYDOCK_DATA_DIR") ?? defaultDataDir(), FILE));
  try {
    return login?.pid && process.kill(login.pid, 0) ? login : undefined;
  } catch {
    return undefined;
  }
}

function savedFile(): string {
  return join(variable("XDG_CONFIG_HOME") ?? join(homedir(), ".config"), "drydock", FILE);
}

function localUrl(): string {
  return `http://127.0.0.1:${variable("DRYDOCK_PORT") ?? 7420}`;
}

function isSameServer(...urls: string[]): boolean {
  return new Set(urls.map((url) => originOf(url).replace("//localhost:", "//127.0.0.1:"))).size === 1;
}

function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

function read(file: string): (Login & { pid?: number }) | undefined {
  if (!existsSync(file)) return undefined;
  try {
    const { url, token, pid } = JSON.parse(readFileSync(file, "utf8").trim());
    return { url: originOf(url), token: checkToken(token.trim()), pid };
  } catch (cause) {
    // Not the parser's message, which would quote the token.
    throw new Failure("bad_login", `${file} holds no login that you can read. Remove it, and log in again.`, { cause });
  }
}

function writePrivately(file: string, value: object): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
  renameSync(`${file}.new`, file);
}
