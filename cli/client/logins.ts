// Which server a command talks to, and with which token.
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export interface Login {
  url: string;
  token: string;
}

const LOCAL_LOGIN = "login.json";

/** Lets whoever can read the data folder use the command line with no login. Returns the way to take that back. */
export function offerLocalLogin(dataDir: string, login: Login): () => Promise<void> {
  const file = join(dataDir, LOCAL_LOGIN);
  writePrivately(file, { ...login, pid: process.pid });
  return async () => rmSync(file, { force: true });
}

function writePrivately(file: string, value: object): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
  renameSync(`${file}.new`, file);
}
