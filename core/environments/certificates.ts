import { readFile } from "node:fs/promises";
import { rootCertificates } from "node:tls";

/** Where a proxy re-signs TLS, sandboxes must trust what the worker trusts. Empty where it trusts nothing extra. */
export async function trustedCertificates(env = process.env): Promise<string[]> {
  const paths = new Set([env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].filter((path) => path !== undefined));
  const files = await Promise.all([...paths].map((path) => readFile(path, "utf8").catch(() => "")));
  // Only certificates: such a file can hold a private key too.
  const extra = files.join("\n").match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  return extra ? [...new Set([...rootCertificates, ...extra])] : [];
}
