import { readFile } from "node:fs/promises";
import { rootCertificates } from "node:tls";
import type { Config } from "../../core/config.ts";
import type { EventBody } from "../../protocol/events.ts";
import { dialler } from "../egress/dialler.ts";
import { openTunnel } from "../egress/proxy.ts";
import type { Repository } from "../git/repositories.ts";
import type { Channel } from "../sandbox/channel.ts";
import { runRequired } from "../sandbox/scripts.ts";
import type { Environment } from "./environment.ts";

export interface Recipe {
  repository: Repository;
  commit: string;
  branch: string;
  environment: Environment;
}

/** Turns a bare sandbox into a prepared one: the clone, then set-up with the tunnel open. Returns what to warn of. */
export async function setUp(
  channel: Channel,
  { repository: { mirror }, commit, branch, environment }: Recipe,
  config: Config,
  report: (event: EventBody) => void,
  signal: AbortSignal,
): Promise<string[]> {
  const [tags, shallow, certificates] = await Promise.all([
    mirror.tagsIn(commit),
    mirror.shallowCommits(),
    extraTrust(),
    channel.sendObjects(mirror.pack(commit), signal),
  ]);
  const { warnings } = await channel.call(
    "clone",
    { commit, branch, tags, shallow, certificates, env: environment.env },
    { signal },
  );

  await openTunnel(channel, dialler({ hosts: "any", exceptions: config.egressAllow }), (reason) =>
    report({ type: "notice", level: "warning", text: `Set-up was refused a connection: ${reason}` }),
  );
  const onOutput = (text: string): void => report({ type: "log", source: "setup", text });
  await runRequired(channel, "setup", environment.setup, { minutes: config.setupMinutes, signal, onOutput });
  await channel.call("seal", null, { signal });
  return warnings;
}

/** Where a proxy re-signs TLS, sandboxes must trust what the worker trusts. Empty where it trusts nothing extra. */
async function extraTrust(): Promise<string> {
  const paths = new Set(
    [process.env.NODE_EXTRA_CA_CERTS, process.env.SSL_CERT_FILE].filter((path) => path !== undefined),
  );
  const files = await Promise.all([...paths].map((path) => readFile(path, "utf8").catch(() => "")));
  // Only certificates: such a file can hold a private key too.
  const extra = files.join("\n").match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  return extra ? `${[...new Set([...rootCertificates, ...extra])].join("\n")}\n` : "";
}
