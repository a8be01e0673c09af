import { stripVTControlCharacters } from "node:util";
import { shorten } from "../../core/text.ts";

/** What tools print when they are offline, by their own flags or for want of a name server. */
const SIGNS = [
  /\b(EAI_AGAIN|ENETUNREACH|ENOTCACHED|ERR_PNPM_NO_OFFLINE_\w+)\b/,
  /Temporary failure (in name resolution|resolving)|Could not resolve host|Network is unreachable/i,
  /dial tcp: lookup \S+ on |module lookup disabled by GOPROXY=off/,
  /java\.net\.UnknownHostException|in offline mode and the artifact|available for offline mode/,
  /Network connectivity is disabled|because the network was disabled|No matching distribution found for/,
  /--offline was specified|you're using offline mode/,
  /has been blocked because of your configuration settings|Network access disabled by the environment/,
];

/** The line of a failed command's output that shows that it wanted the network, if there is one. */
export function wantsNetwork(log: string): string | undefined {
  const line = log.split("\n").find((line) => SIGNS.some((sign) => sign.test(line)));
  return line && shorten(stripVTControlCharacters(line).trim(), 300);
}
