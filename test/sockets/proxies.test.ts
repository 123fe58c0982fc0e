import { once } from "node:events";
import { createServer as createHttpsServer } from "node:https";
import { getCACertificates, setDefaultCACertificates } from "node:tls";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect, createRooms } from "wildwire";
import { Port } from "../../src/node/port.ts";
import { listenSettings } from "../../src/node/settings.ts";
import { chatServer, echo, game, tickWhen } from "../runtime/chat.ts";
import { makeCertificate } from "./certificate.ts";
import { closing, GREETING, goodbye, joinRaw, openRaw, openTcp, serve, started } from "./loopback.ts";
import { reverseProxy } from "./relays.ts";

const TRUSTING = { trustedProxies: ["127.0.0.1"] };
const from = (address) => ({ headers: { "x-forwarded-for": address } });

function trustedCertificate() {
  const [certificate, before] = [makeCertificate(), getCACertificates()];
  setDefaultCACertificates([certificate.cert]);
  onTestFinished(() => setDefaultCACertificates(before));
  return certificate;
}

/** Names each peer by its address. */
const auth = ({ address }) => ({ name: address });

test("wss works directly, and only with a certificate that the client trusts", async () => {
  const stranger = await serve(chatServer(), { httpServer: await started(createHttpsServer(makeCertificate())) });
  await expect(connect(game, stranger.url)).rejects.toThrow("self-signed certificate");
  const { url } = await serve(chatServer(), { httpServer: await started(createHttpsServer(trustedCertificate())) });
  expect(url).toMatch(/^wss:/);
  expect(await echo(await connect(game, url), "x".repeat(20_000))).toHaveLength(20_000);
});

test.each([
  ["the client's if the proxy is trusted", TRUSTING, "203.0.113.9"],
  ["the proxy's by default", {}, "127.0.0.1"],
])("wss and UDP work behind a reverse proxy, and the address is %s", async (_, options, address) => {
  const server = chatServer();
  const { port } = await serve(server, { auth, udp: true, ...options });
  const proxyPort = await reverseProxy(port, () => "203.0.113.9", createHttpsServer(trustedCertificate()));
  const client = await connect(game, `https://localhost:${proxyPort}`, { udp: true });
  await tickWhen(server, () => client.transport === "udp");
  expect([await echo(client, "hi"), server.peers[0].name]).toEqual(["hi", address]);
});

test.each([
  ["198.51.100.1, 203.0.113.9", "203.0.113.9"],
  ["198.51.100.1, 203.0.113.9:4711, 10.1.2.3", "203.0.113.9"],
  ["[2001:db8::1]:4711", "2001:db8::1"],
  ["::ffff:203.0.113.9", "203.0.113.9"],
  ["2001:0db8:0000:0000:0000:ffff:203.100.113.255%1", "2001:0db8:0000:0000:0000:ffff:203.100.113.255"],
  ["203.0.113.9, nonsense", "127.0.0.1"],
])("X-Forwarded-For: %s is believed only as far back as trusted proxies wrote it", async (header, address) => {
  const hook = vi.fn();
  const { url } = await serve(chatServer(), { auth: hook, trustedProxies: ["127.0.0.1", "10.0.0.0/8"] });
  const socket = await openRaw(url, from(header));
  socket.send(GREETING);
  await goodbye(socket);
  expect(hook).toHaveBeenCalledWith(expect.objectContaining({ address }));
});

test.each(["proxy.example", "10.0.0.0/33", "10.0.0.0/", ""])("trustedProxies refuses %j", async (entry) => {
  await expect(serve(chatServer(), { trustedProxies: [entry] })).rejects.toThrow("is not an IP address or a range");
});

test("an address has only so many sockets, an IPv6 network counts as one, and loopback is exempt", async () => {
  const { url } = await serve(chatServer(), { ...TRUSTING, maxPerAddress: 2, handshakesPerSecond: 60_000 });
  const [first] = [await openRaw(url, from("2001:db8::1")), await openRaw(url, from("2001:DB8:0:0:5::2"))];
  await expect(openRaw(url, from("2001:db8::3"))).rejects.toThrow("429");
  await openRaw(url, from("2001:db8:0:1::1"));
  for (let bots = 0; bots < 5; bots++) await connect(game, url);
  first.close();
  await vi.waitFor(() => openRaw(url, from("2001:db8::3")), 30_000);
});

test("clients behind a proxy on loopback have limits although it is not listed", async () => {
  const { url } = await serve(chatServer(), { maxPerAddress: 1 });
  await openRaw(url, from("203.0.113.9"));
  await expect(openRaw(url, from("127.0.0.1, 203.0.113.9"))).rejects.toThrow("429");
  await openRaw(url, from("203.0.113.10"));
});

test("an address that connects too often is turned away, and others are not", async () => {
  const { url } = await serve(chatServer(), { ...TRUSTING, maxPerAddress: 3, handshakesPerSecond: 0.001 });
  for (let count = 0; count < 3; count++) {
    const socket = await openRaw(url, from("203.0.113.9"));
    socket.close();
    await once(socket, "close");
  }
  await expect(openRaw(url, from("203.0.113.9"))).rejects.toThrow("429");
  await openRaw(url, from("203.0.113.10"));
});

test("an address cannot fill the server with peers that are away", async () => {
  const server = chatServer();
  const { url } = await serve(server, { ...TRUSTING, maxPerAddress: 1, handshakesPerSecond: 60_000 });
  const { socket } = await joinRaw(url, from("203.0.113.9"));
  socket.terminate();
  await tickWhen(server, () => server.peers[0].away);
  const second = await openRaw(url, from("203.0.113.9"));
  second.send(GREETING);
  expect(await goodbye(second)).toMatchObject({ code: "full", message: "This address has too many players" });
  server.peers[0].kick();
  await tickWhen(server, () => server.peers.length === 0);
  expect((await joinRaw(url, from("203.0.113.9"))).client.connected).toBe(true);
});

test("an address cannot take every room by opening and leaving them", async () => {
  const rooms = createRooms(game, () => {});
  const { url } = await serve(rooms, { ...TRUSTING, maxPerAddress: 2, handshakesPerSecond: 60_000 });
  async function visit(address, request) {
    const socket = await openRaw(url, from(address));
    socket.send(JSON.stringify({ protocol: 1, ...request }));
    const [answer] = await once(socket, "message");
    socket.close(1001);
    await once(socket, "close");
    await vi.waitFor(() => expect(rooms.all().filter(({ server }) => server.clientCount > 0)).toEqual([]), 30_000);
    return String(answer).startsWith("{");
  }
  const outcomes = [];
  for (const request of [{ room: "" }, { room: "a" }, { create: true }, { create: true }, { room: "b" }, { room: "a" }])
    outcomes.push(await visit("203.0.113.9", request));
  expect(outcomes).toEqual([false, true, true, false, false, true]);
  expect(await visit("203.0.113.10", { room: "c" })).toBe(true);
  rooms.get("a").server.close();
  expect(await visit("203.0.113.9", { room: "b" })).toBe(true);
});

test("an address has only so many connections that have sent no request", async () => {
  const port = new Port(listenSettings({ auth: "guests", port: 0, maxPerAddress: 2, greetingSeconds: 120 }));
  port.httpServer.prependListener("connection", (stream) =>
    Object.defineProperty(stream, "remoteAddress", { value: "203.0.113.9" }),
  );
  await port.open();
  onTestFinished(() => port.close());
  const open = () => openTcp(port.httpServer.address().port);
  const kept = [await open(), await open()];
  await closing(await open());
  expect(kept.map((stream) => stream.destroyed)).toEqual([false, false]);
});
