// Carries the worker's package mirrors and trusted certificates into a snapshot. Never a credential.
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { parse as parseToml, stringify as stringifyToml } from "smol-toml";
import { trustedCertificates } from "../../core/environments/certificates.ts";
import { type Configuration, KEYSTORE, USER_HOME } from "../../protocol/channel.ts";
import { orNothing } from "./detect/project.ts";

const PEM = `${USER_HOME}/.certificates/trusted.pem`;
const KEYSTORE_PASSWORD = "changeit";
const CERTIFICATE_VARIABLES = [
  "SSL_CERT_FILE",
  "NODE_EXTRA_CA_CERTS",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "PIP_CERT",
  "REQUESTS_CA_BUNDLE",
  "CARGO_HTTP_CAINFO",
];
const MIRROR_VARIABLES = ["GOPROXY", "GOSUMDB", "GONOSUMDB", "UV_DEFAULT_INDEX", "MISE_CONDA_CHANNEL"];

export type HostConfiguration = Omit<Configuration, "env">;

export async function hostConfiguration(env = process.env, home = homedir()): Promise<HostConfiguration> {
  const ask = async (program: string, ...args: string[]): Promise<string> =>
    (await execa(program, args, { cwd: home, env, extendEnv: false, reject: false, timeout: 30_000 })).stdout?.trim() ??
    "";
  const text = (path: string): Promise<string> => readFile(join(home, path), "utf8").catch(() => "");
  const [certificates, registry, index, maven, cargo] = await Promise.all([
    trustedCertificates(env),
    ask("npm", "config", "get", "registry"),
    env.PIP_INDEX_URL ?? ask("pip3", "config", "get", "global.index-url"),
    text(".m2/settings.xml"),
    text(".cargo/config.toml"),
  ]);
  const mirrors = /<mirrors>.*<\/mirrors>/s.exec(maven.replace(/<!--.*?-->/gs, ""))?.[0];
  const source = orNothing(() => parseToml(cargo).source);

  // As the user's own files, so that a repository's win over them.
  const files: Record<string, string | Buffer> = withoutCredentials({
    [`${USER_HOME}/.npmrc`]: registry && `registry=${registry}\n`,
    [`${USER_HOME}/.yarnrc`]: registry && `registry "${registry}"\n`,
    [`${USER_HOME}/.yarnrc.yml`]: registry && `npmRegistryServer: "${registry}"\n`,
    [`${USER_HOME}/.m2/settings.xml`]: mirrors && `<settings>${mirrors}</settings>\n`,
    [`${USER_HOME}/.cargo/config.toml`]: source && stringifyToml({ source }),
  });
  const mirrorEnv = withoutCredentials({
    ...Object.fromEntries(MIRROR_VARIABLES.map((name) => [name, env[name]])),
    PIP_INDEX_URL: index,
    UV_DEFAULT_INDEX: env.UV_DEFAULT_INDEX ?? index,
  });
  if (certificates.length) {
    Object.assign(files, { [PEM]: `${certificates.join("\n")}\n`, [KEYSTORE]: javaKeystore(certificates) });
    for (const name of CERTIFICATE_VARIABLES) mirrorEnv[name] = PEM;
  }
  const encoded = Object.entries(files).map(([path, content]) => [path, Buffer.from(content).toString("base64")]);
  return { files: Object.fromEntries(encoded), mirrorEnv };
}

/** Drops what is empty, and whatever has a URL with a user or password in it. */
function withoutCredentials(values: Record<string, unknown>): Record<string, string> {
  const safe = (entry: [string, unknown]): entry is [string, string] =>
    typeof entry[1] === "string" && entry[1] !== "" && !/\/\/[^/\s]*@/.test(entry[1]);
  return Object.fromEntries(Object.entries(values).filter(safe));
}

/** Java reads no PEM bundle, and keytool takes a second for each certificate. This is its JKS format. */
function javaKeystore(certificates: string[]): Buffer {
  const number = (value: number, bytes: number): Buffer =>
    Buffer.from(value.toString(16).padStart(2 * bytes, "0"), "hex");
  const sized = (content: Buffer, bytes: number): Buffer[] => [number(content.length, bytes), content];
  const entries = certificates.flatMap((pem, alias) => [
    number(2, 4), // A trusted certificate.
    ...sized(Buffer.from(String(alias)), 2),
    number(0, 8), // Its date.
    ...sized(Buffer.from("X.509"), 2),
    ...sized(Buffer.from(pem.replace(/-----[^-]+-----/g, ""), "base64"), 4),
  ]);
  const body = Buffer.concat([number(0xfeedfeed, 4), number(2, 4), number(certificates.length, 4), ...entries]);
  const password = Buffer.from(KEYSTORE_PASSWORD, "utf16le").swap16();
  return Buffer.concat([body, createHash("sha1").update(password).update("Mighty Aphrodite").update(body).digest()]);
}
