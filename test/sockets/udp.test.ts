import { once } from "node:events";
import { PeerConnection } from "node-datachannel";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "wildwire";
import { impairment } from "wildwire/testing";
import { describeServer, encodeSignal, readSignal } from "../../src/runtime/signals.ts";
import { chatServer, comeback, count, disconnection, echo, game, nextLeave, Say, tickWhen } from "../runtime/chat.ts";
import { joinRaw, runProgram, serve } from "./loopback.ts";
import { udpRelay, udpSocket } from "./relays.ts";

const KEYS = { ufrag: "abcd", pwd: "p".repeat(22), fingerprint: new Array(32).fill("AB").join(":") };

function on(kind, server, ...clients) {
  return tickWhen(server, () => [...server.peers, ...clients].every(({ transport }) => transport === kind));
}

function nextText(socket) {
  return new Promise((resolve) => socket.on("message", (data, isBinary) => isBinary || resolve(String(data))));
}

async function behindNat() {
  const [server, relay] = [chatServer(), await udpRelay()];
  const listener = await serve(server, { udp: { publicAddress: "127.0.0.1", publicPort: relay.port } });
  relay.serverPort = listener.udpPort;
  return { server, relay, url: listener.url };
}

test("many clients start on WebSocket and move to one UDP port, on each of two listeners", async () => {
  for (const server of [chatServer(), chatServer()]) {
    const { url, port, udpPort } = await serve(server, { udp: true });
    const clients = await Promise.all(Array.from({ length: 12 }, () => connect(game, url, { udp: true })));
    await on("udp", server, ...clients);
    expect(udpPort).toBe(port);
    for (const client of clients) expect(await echo(client, "x".repeat(5000))).toHaveLength(5000);
  }
});

test.each([
  ["the server does not offer it", {}, { udp: true }],
  ["a client in Node does not ask for it", { udp: true }, {}],
])("UDP is not used if %s", async (_, listenOptions, options) => {
  const server = chatServer();
  const client = await connect(game, (await serve(server, listenOptions)).url, options);
  await tickWhen(server, () => server.time > 1);
  expect([client.transport, server.peers[0].transport]).toEqual(["websocket", "websocket"]);
});

test("play falls back when UDP dies and returns when it recovers, and every message arrives once", async () => {
  const { server, relay, url } = await behindNat();
  const client = await connect(game, url, { udp: true });
  const finish = count(server, client);
  await on("udp", server, client);
  relay.isBlocked = true;
  await on("websocket", server, client);
  relay.isBlocked = false;
  await on("udp", server, client);
  const { said, heard } = await finish();
  expect(heard).toEqual(said);
});

test("play stays on WebSocket if UDP is blocked from the start", async () => {
  const { server, relay, url } = await behindNat();
  relay.isBlocked = true;
  const client = await connect(game, url, { udp: true });
  await tickWhen(server, () => relay.dropped > 1);
  expect([await echo(client, "hi"), client.transport]).toEqual(["hi", "websocket"]);
});

test("a full packet from the server is one datagram", async () => {
  const { server, relay, url } = await behindNat();
  const client = await connect(game, url, { udp: true });
  await on("udp", server, client);
  await echo(client, "x".repeat(20_000));
  const large = relay.sizesToClient.filter((bytes) => bytes > 1250);
  expect(large.length).toBeGreaterThan(10);
  expect(Math.max(...large)).toBeLessThan(1320);
});

test("a client that resumes moves to UDP again, with delay and loss added live", async () => {
  const [server, via] = [chatServer(), impairment()];
  const client = await connect(game, (await serve(server, { udp: true })).url, { udp: true, via });
  onTestFinished(() => client.close());
  await on("udp", server, client);
  const finish = count(server, client);
  via.setConditions({ roundTripMs: 150, loss: 0.2, duplication: 0.2 });
  await tickWhen(server, () => client.roundTripMs > 120);
  via.drop();
  expect(await comeback(client)).toBe("resumed");
  await on("udp", server, client);
  via.heal();
  const { said, heard } = await finish();
  expect(heard).toEqual(said);
  expect(via.conditions).toMatchObject({ roundTripMs: 150, loss: 0 });
});

test("a kick, and a last command, arrive while on UDP", async () => {
  const [server, said] = [chatServer(), []];
  const { url } = await serve(server, { udp: true });
  const [kicked, leaver] = [await connect(game, url, { udp: true }), await connect(game, url, { udp: true })];
  await on("udp", server, kicked, leaver);
  server.onCommand(Say, (_peer, { text }) => said.push(text));
  leaver.send(Say, { text: "bye" });
  leaver.close();
  expect([await nextLeave(server), said]).toMatchObject([{ code: "left" }, ["bye"]]);
  server.peers[0].kick("Be nice");
  expect(await disconnection(kicked)).toMatchObject({ code: "kicked", message: "Be nice" });
});

test.each([
  ["is not JSON", ["v=0"]],
  ["is too long", [JSON.stringify({ ...KEYS, more: "x".repeat(2000) })]],
  ["lacks a key", [JSON.stringify({ ...KEYS, pwd: undefined })]],
  ["hides a line in a key", [JSON.stringify({ ...KEYS, ufrag: "abcd\r\na=end-of-candidates" })]],
  ["comes twice", [JSON.stringify(KEYS), JSON.stringify(KEYS)]],
])("a signal that %s closes only that client", async (_, signals) => {
  const { url } = await serve(chatServer(), { udp: true });
  const [bystander, { socket, client }] = [await connect(game, url), await joinRaw(url)];
  for (const signal of signals) socket.send(signal);
  expect(await disconnection(client)).toMatchObject({ code: "malformed" });
  expect(await echo(bystander, "hi")).toBe("hi");
});

test("the idle WebSocket of a client on UDP is pinged, so that proxies keep it", async () => {
  const { socket } = await joinRaw((await serve(chatServer(), { udp: true })).url);
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const pinged = vi.fn();
  socket.on("ping", pinged).send(JSON.stringify(KEYS));
  await nextText(socket);
  vi.advanceTimersByTime(20_000);
  await once(socket, "ping");
  expect(pinged).toHaveBeenCalledOnce();
});

test("the server sends nothing to an address that a client names", async () => {
  const [server, named, heard] = [chatServer(), await udpSocket(), vi.fn()];
  const { url } = await serve(server, { udp: true });
  const { socket } = await joinRaw(url);
  const { address, port } = named.address();
  const candidate = `a=candidate:1 1 udp 2130706431 ${address} ${port} typ host`;
  named.on("message", heard);
  socket.send(JSON.stringify({ ...KEYS, address, port, candidate, sdp: describeServer(KEYS, { address, port }) }));
  // A whole other connection is made meanwhile, so the server has had its chance.
  const other = await connect(game, url, { udp: true });
  await tickWhen(server, () => other.transport === "udp");
  expect(heard).not.toHaveBeenCalled();
});

/** A client whose data channel the test holds. */
async function openRawChannel(url) {
  const { socket, client, answer } = await joinRaw(url);
  const connection = new PeerConnection("", { iceServers: [], bindAddress: "127.0.0.1" });
  const channel = connection.createDataChannel("", { negotiated: true, id: 0 });
  connection.onStateChange(() => {});
  channel.onClosed(() => {});
  onTestFinished(() => connection.close());
  socket.send(encodeSignal(connection.localDescription().sdp));
  connection.setRemoteDescription(describeServer(readSignal(await nextText(socket)), answer.udp), "answer");
  // The server's ping shows that its end is open too.
  await new Promise((resolve) => channel.onMessage(resolve));
  return { client, connection, channel };
}

test.each([
  [
    "a flood",
    ({ channel }) => Array.from({ length: 600 }, () => channel.sendMessageBinary(new Uint8Array(1200))),
    "limit",
  ],
  ["garbage", ({ channel }) => channel.sendMessageBinary(new Uint8Array(40).fill(0x77)), "malformed"],
  ["text", ({ channel }) => channel.sendMessage("hello"), "malformed"],
  ["a second channel", ({ connection }) => connection.createDataChannel("more").onClosed(() => {}), "malformed"],
])("%s over UDP cuts off that client, while another plays on", async (_, misbehave, code) => {
  const server = chatServer();
  const { url } = await serve(server, { udp: true });
  const [bystander, raw] = [await connect(game, url, { udp: true }), await openRawChannel(url)];
  const finish = count(server, bystander);
  misbehave(raw);
  expect(await disconnection(raw.client)).toMatchObject({ code });
  const { said, heard } = await finish();
  expect([heard, bystander.connected]).toEqual([said, true]);
});

test("a UDP port that is taken, or a bad address, is named at start-up", async () => {
  const { port } = (await udpSocket()).address();
  await expect(serve(chatServer(), { udp: { port } })).rejects.toThrow(
    `Cannot listen on UDP port ${port} of 127.0.0.1`,
  );
  await expect(serve(chatServer(), { udp: { publicAddress: "example.com" } })).rejects.toThrow("udp.publicAddress");
});

test("once UDP clients and the listener have closed, the port can be used again and nothing keeps Node alive", async () => {
  const transport = await runProgram(`
    import { connect } from "wildwire";
    import { listen } from "wildwire/node";
    const server = chat.chatServer();
    const listener = await listen(server, { auth: "guests", port: 0, udp: true });
    (await connect(chat.game, listener.url, { udp: true })).close();
    const client = await connect(chat.game, listener.url, { udp: true });
    await chat.tickWhen(server, () => client.transport === "udp");
    console.log(JSON.stringify(client.transport));
    await listener.close();
    await (await listen(chat.chatServer(), { auth: "guests", port: listener.port, udp: true })).close();
  `);
  expect(transport).toBe("udp");
});
