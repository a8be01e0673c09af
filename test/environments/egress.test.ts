import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect, isIP } from "node:net";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { isPublic } from "../../worker/egress/addresses.ts";
import { dialler } from "../../worker/egress/dialler.ts";
import { realNetwork } from "../../worker/egress/network.ts";
import { createProxy } from "../../worker/egress/proxy.ts";
import { serve } from "../support/loopback.ts";

const PUBLIC = "203.0.113.7";
const OWN = "198.51.100.9";
const OPEN = { hosts: ["*"], networkPermit: ["*"], egressAllow: [], proxyResolves: false };

const site = await serve(async (request, response) => {
  const { method, url, headers } = request;
  response.end(`${method} ${headers.host}${url} ${await text(request)}`.trim());
});
afterAll(site.close);

/** A proxy on a make-believe network, where every address that is dialled leads to `site`. */
async function startProxy({ names = {}, proxy = null, ...policy } = {}) {
  const [lookedUp, dialled, refused] = [[], [], []];
  const network = {
    ownAddresses: () => [OWN],
    proxyFor: () => proxy,
    connectToProxy: realNetwork.connectToProxy,
    async resolve(host) {
      lookedUp.push(host);
      const answer = isIP(host) ? [host] : names[host];
      if (!answer) throw new Error(`no such host: ${host}`);
      return (typeof answer === "function" ? answer() : answer).map((address) => ({ address, family: isIP(address) }));
    },
    async connect(addresses, port) {
      dialled.push(...addresses.map(({ address }) => `${address} ${port}`));
      return connect(site.port, "127.0.0.1");
    },
  };
  const server = createProxy(dialler({ ...OPEN, ...policy }, network), (refusal) => refused.push(refusal));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const send = (method, path) =>
    request({ host: "127.0.0.1", port: server.address().port, method, path, agent: false });

  async function tunnel(target) {
    const [{ statusCode }, socket, head] = await once(send("CONNECT", target).end(), "connect");
    if (statusCode === 200) socket.write("GET /inside HTTP/1.0\r\nHost: site\r\n\r\n");
    return { status: statusCode, body: (head + (await text(socket))).split("\r\n\r\n").at(-1) };
  }
  async function plain(url, body) {
    const [response] = await once(send(body ? "POST" : "GET", url).end(body), "response");
    return { status: response.statusCode, body: await text(response) };
  }
  return { tunnel, plain, lookedUp, dialled, refused };
}

test("carries tunnels and plain HTTP to a public address", async () => {
  const proxy = await startProxy({ names: { "site.example": [PUBLIC] } });
  expect(await proxy.tunnel("site.example:443")).toEqual({ status: 200, body: "GET site/inside" });
  expect(await proxy.plain("http://site.example/a?b", "c")).toEqual({ status: 200, body: "POST site.example/a?b c" });
  expect(proxy.dialled).toEqual([`${PUBLIC} 443`, `${PUBLIC} 80`]);
});

test.each([
  ...["127.0.0.1", "127.1", "2130706433", "0x7f000001", "0177.0.0.1", "127.0.0.1.", "%31%32%37.0.0.1", "0", "0.0.0.0"],
  ...["10.1.2.3", "172.31.0.1", "192.168.1.1", "100.64.0.1", "169.254.169.254", "168.63.129.16", "224.0.0.1", OWN],
  ...["[::1]", "[::]", "[0:0:0:0:0:0:0:1]", "[fe80::1]", "[fd00:ec2::254]", "[ff02::1]", "[::ffff:127.0.0.1]"],
  ...["[::ffff:a9fe:a9fe]", "[::127.0.0.1]", "[64:ff9b::10.0.0.1]", "[2002:7f00:1::]", `[::ffff:${OWN}]`],
  ...["inside.example", "site.example@10.0.0.1"],
])("refuses %s", async (host) => {
  const proxy = await startProxy({ names: { "inside.example": ["10.0.0.1", "::1"] } });
  expect((await proxy.tunnel(`${host}:443`)).status).toBe(403);
  expect((await proxy.plain(`http://${host}/`)).status).toBe(403);
  expect(proxy.dialled).toEqual([]);
});

test("judges an IPv4 address alike however IPv6 wraps it", () => {
  const alike = (address) =>
    ["::ffff:", "64:ff9b::"].every((prefix) => isPublic(prefix + address, []) === isPublic(address, []));
  fc.assert(fc.property(fc.ipV4(), alike), { seed: 1, numRuns: 500 });
});

test("connects to the address that it checked, though the name then changes", async () => {
  const answers = [[PUBLIC, "10.0.0.1"], ["127.0.0.1"]];
  const proxy = await startProxy({ names: { "shifty.example": () => answers.shift() } });
  expect((await proxy.tunnel("shifty.example:443")).status).toBe(200);
  expect((await proxy.tunnel("shifty.example:443")).status).toBe(403);
  expect(proxy.dialled).toEqual([`${PUBLIC} 443`]);
});

test.each([
  ["mirror.example", 200],
  ["MIRROR.example:8080", 200],
  ["*.example", 200],
  ["10.0.0.5", 200],
  ["10.0.0.0/24", 200],
  ["10.0.0.5:8080", 200],
  ["[::ffff:10.0.0.5]:8080", 200],
  ["mirror.example:443", 403],
  ["10.0.1.0/24", 403],
  ["example", 403],
])("an admin's exception %s gives %i", async (entry, status) => {
  const proxy = await startProxy({ names: { "mirror.example": ["10.0.0.5"] }, egressAllow: [entry] });
  expect((await proxy.tunnel("mirror.example:8080")).status).toBe(status);
});

test("with a list of hosts, other names are not even looked up, and listed ones must still be public", async () => {
  const names = { "a.site.example": [PUBLIC], "b.site.example": ["10.0.0.1"] };
  const proxy = await startProxy({ names, hosts: ["*.site.example"] });
  const statuses = [];
  for (const host of ["A.Site.example", "b.site.example", "site.example", "evilsite.example", PUBLIC]) {
    statuses.push((await proxy.tunnel(`${host}:443`)).status);
  }
  expect(statuses).toEqual([200, 403, 403, 403, 403]);
  expect(proxy.lookedUp).toEqual(Object.keys(names));
});

test("answers 502 where the name is unknown or the request makes no sense", async () => {
  const proxy = await startProxy();
  expect(await proxy.plain("http://nowhere.example/")).toEqual({
    status: 502,
    body: "no such host: nowhere.example\n",
  });
  expect((await proxy.plain("/relative")).status).toBe(502);
  expect((await proxy.tunnel("nowhere.example:99999")).status).toBe(502);
  expect(proxy.refused).toEqual([]);
});

test("says of each refused host whether the repository could allow it", async () => {
  const proxy = await startProxy({ hosts: [], networkPermit: ["*.site.example"] });
  for (const host of ["a.site.example.", "other.example"]) await proxy.tunnel(`${host}:443`);
  expect(proxy.refused).toMatchObject([
    { host: "a.site.example", allowable: true, message: expect.stringContaining("network.allow") },
    { host: "other.example", allowable: false, message: expect.stringContaining("DRYDOCK_NETWORK_PERMIT") },
  ]);
});

/** The worker's own proxy, which wants a password and leads everywhere to `site`. */
async function startUpstream() {
  const asked = [];
  const admits = ({ method, url, headers }) =>
    asked.push(`${method} ${url}`) && headers["proxy-authorization"] === `Basic ${btoa("me:p@ss")}`;
  const server = createServer((request, response) => response.end(admits(request) ? request.headers.host : "no"));
  server.on("connect", (request, socket) => {
    if (!admits(request)) return void socket.end("HTTP/1.1 407 Who\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(connect(site.port, "127.0.0.1")).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { asked, as: (user) => new URL(`http://${user}@127.0.0.1:${server.address().port}`) };
}

test("goes through the worker's own proxy, to the address that it checked", async () => {
  const upstream = await startUpstream();
  const names = { "site.example": [PUBLIC], "inside.example": ["10.0.0.1"] };
  const proxy = await startProxy({ names, proxy: upstream.as("me:p%40ss") });
  expect(await proxy.tunnel("site.example:443")).toEqual({ status: 200, body: "GET site/inside" });
  expect(await proxy.plain("http://site.example/a?b")).toEqual({ status: 200, body: "site.example" });
  expect((await proxy.tunnel("inside.example:443")).status).toBe(403);
  expect(upstream.asked).toEqual([`CONNECT ${PUBLIC}:443`, `GET http://${PUBLIC}:80/a?b`]);

  const turnedAway = await (await startProxy({ names, proxy: upstream.as("me:wrong") })).tunnel("site.example:443");
  expect(turnedAway).toEqual({ status: 502, body: expect.stringContaining("proxy answered 407") });
});

test("leaves names, but not addresses, to a proxy that an admin trusts with them", async () => {
  const upstream = await startUpstream();
  const names = { localhost: ["127.0.0.1"] };
  const proxy = await startProxy({ names, proxy: upstream.as("me:p%40ss"), proxyResolves: true });
  for (const host of ["site.example", "10.0.0.1", "localhost"]) await proxy.tunnel(`${host}:443`);
  expect(upstream.asked).toEqual(["CONNECT site.example:443"]);
});
