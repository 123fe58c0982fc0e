import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { connect } from "wildwire";
import { WsSocket } from "../../src/node/ws-socket.ts";
import { chatServer, disconnection, echo, game, Noise, nextJoin, nextLeave } from "../runtime/chat.ts";
import {
  clientOn,
  closing,
  GREETING,
  goodbye,
  joinRaw,
  openRaw,
  openTcp,
  serve,
  upgradeRequest,
  website,
} from "./loopback.ts";

const WINDOW_BYTES = 256 * 1024;
const MAX_PACKET_BYTES = 16 * 1024;

const ticks = (server, count) => new Promise((resolve) => server.after(count / server.settings.tickRate, resolve));

test.each([
  ["not JSON", "hello", "malformed", "not JSON"],
  ["not an object", "null", "malformed", "not a JSON object"],
  ["of the wrong types", '{"protocol":1,"token":{}}', "malformed", 'a string as "token"'],
  ["binary", Buffer.from(GREETING), "malformed", "before the greeting"],
  ["of another version", '{"protocol":2,"token":{}}', "mismatch", "version 2"],
  ["too long", JSON.stringify({ protocol: 1, token: "x".repeat(9000) }), "limit", "8192 bytes"],
])("a greeting that is %s is refused before auth", async (_what, greeting, code, message) => {
  const auth = vi.fn();
  const socket = await openRaw((await serve(chatServer(), { auth })).url);
  socket.send(greeting);
  const [reason] = await Promise.all([goodbye(socket), once(socket, "close")]);
  expect(reason).toMatchObject({ code, message: expect.stringContaining(message) });
  expect(auth).not.toHaveBeenCalled();
});

test("connect says so if the token cannot fit a greeting", async () => {
  const { url } = await serve(chatServer());
  await expect(connect(game, url, { token: "x".repeat(20_000) })).rejects.toThrow("shorter token");
});

test("a second greeting does not start a second auth", async () => {
  const auth = vi.fn(() => new Promise(() => {}));
  const socket = await openRaw((await serve(chatServer(), { auth })).url);
  socket.send(GREETING);
  socket.send(GREETING);
  expect(await goodbye(socket)).toMatchObject({ code: "malformed" });
  expect(auth).toHaveBeenCalledOnce();
});

test("a socket that sends no request, or no greeting, is closed", async () => {
  const { url, port } = await serve(chatServer(), { greetingSeconds: 0.5 });
  const [reason] = await Promise.all([openRaw(url).then(goodbye), openTcp(port).then(closing)]);
  expect(reason).toMatchObject({ code: "timeout", message: "The greeting took over 0.5 s" });
});

test("past maxHandshakes sockets are turned away, and those let in or closed no longer count", async () => {
  const { url } = await serve(chatServer(), { maxHandshakes: 2 });
  for (let count = 0; count < 3; count++) await connect(game, url);
  const [first] = [await openRaw(url), await openRaw(url)];
  await expect(connect(game, url)).rejects.toThrow("503");
  first.close();
  await vi.waitFor(() => connect(game, url), 30_000);
});

test("connections that have sent no request are bounded too", async () => {
  const { port } = await serve(chatServer(), { maxHandshakes: 2, greetingSeconds: 120 });
  const kept = [await openTcp(port), await openTcp(port)];
  await closing(await openTcp(port));
  expect(kept.map((stream) => stream.destroyed)).toEqual([false, false]);
});

const repeat = (count, action) => Array.from({ length: count }, action);

test.each([
  ["a text message", (socket) => socket.send("hello"), "malformed"],
  ["garbage", (socket) => socket.send(Buffer.alloc(40, 0x77)), "malformed"],
  ["an empty message", (socket) => socket.send(Buffer.alloc(0)), "malformed"],
  ["a flood of pings", (socket) => repeat(500, () => socket.ping()), "limit"],
  ["a flood of pongs", (socket) => repeat(500, () => socket.pong()), "limit"],
])("%s closes only that connection, and both sides learn why", async (_what, misbehave, code) => {
  const server = chatServer();
  const { url } = await serve(server);
  const [bystander, { socket, client }] = [await connect(game, url), await joinRaw(url)];
  misbehave(socket);
  expect(await Promise.all([nextLeave(server), disconnection(client)])).toMatchObject([{ code }, { code }]);
  expect(await echo(bystander, "hi")).toBe("hi");
});

test.each([
  ["an oversized message", (socket) => socket.send(Buffer.alloc(MAX_PACKET_BYTES + 1)), 1009],
  ["endless fragments", (socket) => repeat(65, () => socket.send(Buffer.alloc(0), { fin: false })), 1008],
  ["an unmasked frame", (socket) => socket.send(Buffer.alloc(8), { mask: false }), 1002],
])("%s closes only that connection, with WebSocket's own status", async (_what, misbehave, status) => {
  const server = chatServer();
  const { url } = await serve(server);
  const [bystander, { socket }] = [await connect(game, url), await joinRaw(url)];
  misbehave(socket);
  const [reason, [closedWith]] = await Promise.all([nextLeave(server), once(socket, "close")]);
  expect([reason.code, closedWith]).toEqual(["malformed", status]);
  expect(await echo(bystander, "hi")).toBe("hi");
});

test("a proxy's occasional ping is answered, and compression is declined", async () => {
  const { socket, client } = await joinRaw((await serve(chatServer())).url);
  socket.ping();
  await once(socket, "pong");
  expect(socket.extensions).toBe("");
  expect(await echo(client, "hi")).toBe("hi");
});

test("pings are not answered into a socket that is not being read", async () => {
  const httpServer = await website();
  const { url } = await serve(chatServer(), { httpServer });
  const [[stream], socket] = await Promise.all([once(httpServer, "connection"), openRaw(url)]);
  const unread = vi.spyOn(WsSocket.prototype, "bufferedBytes", "get");
  const pong = once(socket, "pong");
  for (const bytes of [WINDOW_BYTES, WINDOW_BYTES - 1]) {
    unread.mockReturnValue(bytes);
    socket.ping(String(bytes));
    await once(stream, "data");
  }
  unread.mockRestore();
  expect(String(await pong)).toBe(String(WINDOW_BYTES - 1));
});

test("a client that goes on sending after it was refused is no longer read", async () => {
  const httpServer = await website();
  const { port } = await serve(chatServer(), { httpServer });
  const [[stream], flood] = await Promise.all([once(httpServer, "connection"), openTcp(port)]);
  flood.write(upgradeRequest("/"));
  flood.write(Buffer.alloc(6_000_000, Buffer.of(0x82, 0x80, 0, 0, 0, 0)));
  await closing(stream);
  expect(stream.bytesRead).toBeLessThan(5 * 64 * 1024);
});

test("without resuming, a socket error is a lost connection on both sides", async () => {
  const [server, httpServer] = [chatServer({ resumeSeconds: 0 }), await website()];
  const { url } = await serve(server, { httpServer });
  const [[stream], client] = await Promise.all([
    once(httpServer, "connection"),
    connect(game, url, { reconnectSeconds: 0 }),
  ]);
  stream.destroy(new Error("The cable was pulled"));
  expect(await Promise.all([nextLeave(server), disconnection(client)])).toMatchObject([
    { code: "lost" },
    { code: "lost" },
  ]);
});

test("a fault in reading one client's packet is reported and closes only that client", async () => {
  const [server, onError, fault] = [chatServer(), vi.fn(), new Error("fault")];
  const admit = vi.spyOn(server, "admit");
  const { url } = await serve(server, { onError });
  const [client, bystander] = [await connect(game, url), await connect(game, url)];
  vi.spyOn(admit.mock.results[0].value, "receive").mockImplementation(() => {
    throw fault;
  });
  expect(await disconnection(client)).toMatchObject({ code: "error" });
  expect(onError).toHaveBeenCalledExactlyOnceWith(fault, "a client's message");
  expect(await echo(bystander, "hi")).toBe("hi");
});

/** Sends a peer about 2 MB a second. */
function shower(server, peer) {
  const bytes = crypto.getRandomValues(new Uint8Array(8000));
  server.onTick(() => repeat(8, () => peer.send(Noise, { bytes })));
}

test("a client that stops reading is sent one window and then dropped, while another plays on", async () => {
  const server = chatServer({ timeoutSeconds: 3, resumeSeconds: 0.1 });
  const { url } = await serve(server);
  const [{ socket }, bystander] = [await joinRaw(url), await connect(game, url)];
  const [peer] = server.peers;
  socket.pause();
  shower(server, peer);
  expect(await nextLeave(server)).toMatchObject({ code: "timeout" });
  expect(peer.bytesSent).toBeLessThan(WINDOW_BYTES + 2 * MAX_PACKET_BYTES);
  expect(await echo(bystander, "hi")).toBe("hi");
});

test("a client that acknowledges without reading cannot grow the server's buffer, while another plays on", async () => {
  const [server, httpServer] = [chatServer({ timeoutSeconds: 120 }), await website()];
  const admit = vi.spyOn(server, "admit");
  const { url } = await serve(server, { httpServer });
  const [[stream], socket] = await Promise.all([once(httpServer, "connection"), openRaw(url)]);
  socket.send(GREETING);
  await once(socket, "message");
  socket.pause();

  // The client is shown each packet as it is sent, so it acknowledges what its socket never reads.
  const client = clientOn(socket);
  const [transport] = admit.mock.calls[0];
  const send = transport.send.bind(transport);
  transport.send = (packet) => {
    const copy = packet.slice();
    queueMicrotask(() => client.receive(copy, performance.now()));
    send(packet);
  };
  const joined = nextJoin(server);
  client.update();
  const peer = await joined;
  const bystander = await connect(game, url);
  shower(server, peer);

  while (stream.writableLength < WINDOW_BYTES) await ticks(server, 1);
  for (let round = 0; round < 30; round++) {
    expect(await echo(bystander, "hi")).toBe("hi");
    expect(transport.bufferedBytes).toBe(stream.writableLength);
    expect(stream.writableLength).toBeLessThan(WINDOW_BYTES + 2 * MAX_PACKET_BYTES);
  }
  expect(peer.connected).toBe(true);
});

test("a packet is copied into one write, so its bytes can be reused at once", async () => {
  const [server, httpServer] = [chatServer(), await website()];
  const admit = vi.spyOn(server, "admit");
  const { url } = await serve(server, { httpServer });
  const [[stream]] = await Promise.all([once(httpServer, "connection"), joinRaw(url)]);
  const write = vi.spyOn(stream, "write").mockReturnValueOnce(true);
  const packet = Uint8Array.of(1, 2, 3);
  admit.mock.calls[0][0].send(packet);
  packet.fill(0);
  expect(write).toHaveBeenCalledExactlyOnceWith(Buffer.of(0x82, 3, 1, 2, 3));
});
