import {
  createServer,
  request as httpRequest,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { messageOf } from "../../core/failure.ts";
import { type Connection, type Dial, Refused } from "./dialler.ts";

const MAX_HOST_LENGTH = 253;

/** A forward proxy that listens nowhere: connections are handed to it. */
export function createProxy(dial: Dial, onRefused: (refused: Refused) => void): Server {
  const reach = async (address: string, scheme: "http" | "https"): Promise<Connection & { url: URL }> => {
    const url = new URL(address);
    if (url.protocol !== "http:") throw new Error("Use CONNECT for anything but plain HTTP.");
    if (url.hostname.length > MAX_HOST_LENGTH) throw new Error("That is too long for a host's name.");
    return { url, ...(await dial(url.hostname.replace(/^\[|\]$|\.$/g, ""), Number(url.port || 80), scheme)) };
  };
  const statusFor = (error: unknown): number => {
    if (error instanceof Refused) onRefused(error);
    return error instanceof Refused ? 403 : 502;
  };

  const tunnel = (request: IncomingMessage, client: Duplex, head: Buffer): void => {
    client.on("error", () => {});
    reach(`http://${request.url}`, "https").then(
      ({ socket: upstream }) => {
        client.write("HTTP/1.1 200 Connection established\r\n\r\n");
        upstream.write(head);
        pipeline(client, upstream, client, () => {});
      },
      (error: unknown) =>
        client
          .resume()
          .end(`HTTP/1.1 ${statusFor(error)} Not connected\r\nConnection: close\r\n\r\n${messageOf(error)}\n`),
    );
  };

  const forward = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { url, socket: upstream, proxied } = await reach(request.url ?? "", "http");
    const { "proxy-connection": _, ...headers } = request.headers;
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = {
        method: request.method,
        path: `${proxied?.origin ?? ""}${url.pathname}${url.search}`,
        headers: { ...headers, host: url.host, ...proxied?.headers },
        createConnection: () => upstream,
      };
      response.once("close", () => upstream.destroy());
      request.pipe(httpRequest(url, options, resolve).on("error", reject));
    });
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {});
  };

  return createServer((request, response) => {
    forward(request, response).catch((error: unknown) =>
      response.writeHead(statusFor(error)).end(`${messageOf(error)}\n`),
    );
  }).on("connect", tunnel);
}
