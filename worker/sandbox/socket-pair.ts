import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * Two real sockets, joined. Node's HTTP/2 also takes a stream that is written in JavaScript,
 * but then fails an internal assertion, and ends the process, if that stream closes at the wrong moment.
 */
export async function socketPair(): Promise<[Socket, Socket]> {
  const folder = await mkdtemp(join(tmpdir(), "drydock-"));
  const path = join(folder, "pair");
  const server = createServer();
  try {
    await once(server.listen(path), "listening");
    const near = connect(path);
    const [[far]] = await Promise.all([once(server, "connection"), once(near, "connect")]);
    return [near, far];
  } finally {
    server.close();
    await rm(folder, { recursive: true });
  }
}
