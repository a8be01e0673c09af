import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

/** Nothing listens on port 1, so a connection to it is refused at once. */
export const CLOSED_ADDRESS = "127.0.0.1:1";

/** An HTTP server on a free loopback port. Closing it cuts the requests that are still open. */
export async function serve(handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>) {
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    handle(request, response).catch((error) => {
      response.destroy();
      // A client that hangs up is routine. Anything else is a bug in the double, and should fail the tests.
      if (request.complete) throw error;
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

export async function freePort(): Promise<number> {
  const server = await serve(async (_, response) => void response.end());
  await server.close();
  return server.port;
}
