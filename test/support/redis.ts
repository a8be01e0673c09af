import { once } from "node:events";
import { connect } from "node:net";
import { freePort } from "./loopback.ts";
import { serverProcess } from "./process.ts";

/** A real `redis-server` that saves nothing, so it comes back empty. */
export async function startRedis() {
  const port = await freePort();
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--appendonly", "no"];
  const server = serverProcess("redis-server", args, () => isListening(port));

  const start = () => server.start({ PATH: process.env.PATH });
  const stop = async () => void (await server.end("SIGKILL"));

  await start();
  return { url: `redis://127.0.0.1:${port}`, start, stop, restart: () => stop().then(start), close: stop };
}

function isListening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(() => true)
    .catch(() => false)
    .finally(() => socket.destroy());
}
