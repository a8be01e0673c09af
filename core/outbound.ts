import { getProxyForUrl } from "proxy-from-env";
import { type Config, isLoopback } from "./config.ts";

/** Node's `fetch` gives up on a server that is silent for this long. */
const NODE_PATIENCE_SECONDS = 300;

/**
 * Has every `fetch` of this process obey `https_proxy`, `http_proxy` and `no_proxy`, and wait as long as a model may be
 * silent. Node does neither by itself. undici is slow to load, so an install that needs neither goes without it.
 */
export async function setUpFetch({ modelIdleSeconds }: Pick<Config, "modelIdleSeconds">): Promise<void> {
  const hasProxy = Object.entries(process.env).some(([name, value]) => value && /^(https?|all)_proxy$/i.test(name));
  if (!hasProxy && modelIdleSeconds <= NODE_PATIENCE_SECONDS) return;

  const { Agent, Pool, ProxyAgent, setGlobalDispatcher } = await import("undici");
  const byOrigin = new Agent({
    factory(origin) {
      const { hostname, href } = new URL(origin);
      const uri = !isLoopback(hostname) && getProxyForUrl(href);
      return uri ? new ProxyAgent({ uri, proxyTunnel: false }) : new Pool(origin);
    },
  });
  const ms = Math.ceil(Math.max(modelIdleSeconds, NODE_PATIENCE_SECONDS) * 1000);
  const patience = { headersTimeout: ms, bodyTimeout: ms };
  setGlobalDispatcher(
    byOrigin.compose((dispatch) => (options, handler) => dispatch({ ...options, ...patience }, handler)),
  );
}
