// Every side reaches the model through the same small program, from a loopback port to the model's socket.
import { once } from "node:events";
import { execa } from "execa";
import { freePort } from "../support/loopback.ts";

const PEER_PORT = 8080;
export const PEER_MODEL_URL = `http://127.0.0.1:${PEER_PORT}/v1`;

/** It ends with its stdin, so it cannot outlive the benchmark. */
const PROGRAM = `
  const [port, socket] = process.argv.slice(1);
  net.createServer({ noDelay: true }, (client) => stream.pipeline(client, net.connect(socket), client, () => {}))
    .listen(port, "127.0.0.1", () => console.log("ready"));
  process.stdin.on("end", process.exit).resume();`;

export async function relayOnHost(socket: string) {
  const port = await freePort();
  const close = await start(process.execPath, ["-e", PROGRAM, String(port), socket]);
  return { url: `http://127.0.0.1:${port}/v1`, close };
}

/** The container has no network. Peers join its loopback, and so can reach the model and nothing else. */
export async function relayInContainer(socket: string, image: string) {
  const name = `drydock-bench-relay-${process.pid}`;
  const container = ["--rm", "--interactive", `--name=${name}`, "--network=none", `--volume=${socket}:/model.sock`];
  const program = ["node", "-e", PROGRAM, String(PEER_PORT), "/model.sock"];
  const close = await start("docker", ["run", ...container, image, ...program]);
  const { stdout: id } = await execa("docker", ["inspect", "--format={{.Id}}", name]);
  return { network: `container:${id}`, close };
}

async function start(command: string, args: string[]): Promise<() => Promise<unknown>> {
  const relay = execa(command, args);
  await Promise.race([once(relay.stdout, "data"), relay]);
  return () => {
    relay.stdin.end();
    return Promise.allSettled([relay]);
  };
}
