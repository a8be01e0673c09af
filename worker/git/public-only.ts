import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { Failure } from "../../core/failure.ts";
import { dialler, type EgressPolicy } from "../egress/dialler.ts";
import { createProxy } from "../egress/proxy.ts";
import { HOST_ENV } from "./git.ts";

export type PublicPolicy = Omit<EgressPolicy, "hosts">;

/** What would give a stranger's host the user's credentials, or lead around the proxy. */
const WITHHELD = /^(\w+_proxy|(GIT|SSH)_ASKPASS|GIT_CONFIG\w*|NETRC|XDG_CONFIG_HOME)$/i;

/**
 * Gives `run` an environment in which git has no credentials and reaches only public addresses.
 * A proxy checks each connection, so that also holds after a redirect.
 */
export async function publicOnly<Value>(
  policy: PublicPolicy,
  run: (env: NodeJS.ProcessEnv) => Promise<Value>,
): Promise<Value> {
  let refusal: string | undefined;
  const proxy = createProxy(dialler({ ...policy, hosts: policy.networkPermit }), ({ message }) => {
    refusal = message;
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  try {
    return await run({
      ...Object.fromEntries(Object.entries(HOST_ENV).filter(([name]) => !WITHHELD.test(name))),
      HOME: "/nonexistent",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ALLOW_PROTOCOL: "http:https",
      http_proxy: url,
      https_proxy: url,
    });
  } catch (error) {
    throw refusal ? new Failure("repository_denied", refusal) : error;
  } finally {
    proxy.close().closeAllConnections();
  }
}
