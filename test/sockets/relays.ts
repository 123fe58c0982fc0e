// Stand-ins for what lies between a client and a server, all on loopback.

import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { connect as connectTcp, createServer as createTcpServer } from "node:net";
import { onTestFinished } from "vitest";
import { started } from "./loopback.ts";

function splice(client, server, streams) {
  for (const [from, to] of [
    [client, server],
    [server, client],
  ]) {
    streams.add(from);
    from.on("error", () => {}).on("close", () => to.destroy());
    from.pipe(to);
  }
}

/** Passes TCP on to a port, until `cut`. While `isDown`, it turns new connections away. */
export async function tcpRelay(port) {
  const streams = new Set();
  const server = await started(
    createTcpServer((client) =>
      relay.isDown ? client.destroy() : splice(client, connectTcp(port, "127.0.0.1"), streams),
    ),
  );
  const relay = {
    url: `ws://127.0.0.1:${server.address().port}`,
    isDown: false,
    cut() {
      for (const stream of streams) stream.destroy();
    },
  };
  onTestFinished(relay.cut);
  return relay;
}

/** Passes WebSockets on to a port as a reverse proxy does, adding the address that `addressOf` gives for each. */
export async function reverseProxy(port, addressOf, server = createHttpServer()) {
  const streams = new Set();
  server.on("upgrade", (request, client) => {
    const hops = [request.headers["x-forwarded-for"], addressOf(request)].filter(Boolean);
    const headers = Object.entries({ ...request.headers, "x-forwarded-for": hops.join(", ") });
    const upstream = connectTcp(port, "127.0.0.1");
    upstream.write(`GET ${request.url} HTTP/1.1\r\n${headers.map((pair) => pair.join(": ")).join("\r\n")}\r\n\r\n`);
    splice(client, upstream, streams);
  });
  onTestFinished(() => {
    for (const stream of streams) stream.destroy();
  });
  return (await started(server)).address().port;
}

export async function udpSocket() {
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  onTestFinished(() => void socket.close());
  await once(socket, "listening");
  return socket;
}

/** Forwards one client's datagrams to `serverPort` and back, as NAT does, unless `isBlocked`. */
export async function udpRelay() {
  const [outside, inside] = [await udpSocket(), await udpSocket()];
  const relay = { port: outside.address().port, serverPort: 0, isBlocked: false, dropped: 0, sizesToClient: [] };
  let client: { port: number } | undefined;
  outside.on("message", (datagram, from) => {
    client = from;
    if (relay.isBlocked) relay.dropped++;
    else inside.send(datagram, relay.serverPort, "127.0.0.1");
  });
  inside.on("message", (datagram) => {
    relay.sizesToClient.push(datagram.length);
    if (!relay.isBlocked) outside.send(datagram, client.port, client.address);
  });
  return relay;
}
