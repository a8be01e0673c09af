import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { Failure } from "../../core/failure.ts";
import { dialler, type EgressPolicy } from "../egress/dialler.ts";
import { createProxy } from "../egress/proxy.ts";
import { HOST_ENV } from "./git.ts";

export type PublicPolicy = Omit<EgressPolicy, "hosts">;

const CREDENTIALS = /^((GIT|SSH)_ASKPASS|GIT_CONFIG\w*|GIT_SSL_(CERT|KEY)\w*|NETRC|XDG_CONFIG_HOME)$/i;

/** An environment in which git finds none of the user's credentials. */
export const ANONYMOUS_ENV: NodeJS.ProcessEnv = {
  ...without(CREDENTIALS, HOST_ENV),
  HOME: "/nonexistent",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ALLOW_PROTOCOL: "git:http:https",
};

function without(names: RegExp, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));
}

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
      ...without(/_proxy$/i, ANONYMOUS_ENV),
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
