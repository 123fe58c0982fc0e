import { once } from "node:events";
import { inspect } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect, createRooms, createServer, defineGame } from "wildwire";
import { impairment } from "wildwire/testing";
import {
  absence,
  chatServer,
  comeback,
  count,
  disconnection,
  echo,
  game,
  nextLeave,
  Player,
  setUpChat,
  tickWhen,
} from "../runtime/chat.ts";
import { goodbye, joinRaw, openRaw, runProgram, serve } from "./loopback.ts";
import { tcpRelay } from "./relays.ts";

async function join(url, options) {
  const client = await connect(game, url, options);
  onTestFinished(() => client.close());
  return client;
}

async function greet(url, resume) {
  const socket = await openRaw(url);
  socket.send(JSON.stringify({ protocol: 1, resume }));
  const [answer] = await once(socket, "message");
  return { socket, ...JSON.parse(answer) };
}

test("a client whose socket is cut resumes by itself, without auth, and every message arrives once", async () => {
  const [server, auth] = [chatServer(), vi.fn(() => ({ name: "Ada" }))];
  const relay = await tcpRelay((await serve(server, { auth })).port);
  // The delay keeps packets on their way at each cut.
  const client = await join(relay.url, { via: impairment({ roundTripMs: 100 }) });
  const [[peer], [player], finish] = [server.peers, client.query(Player), count(server, client)];
  for (let cuts = 0; cuts < 5; cuts++) {
    relay.cut();
    expect(await comeback(client)).toBe("resumed");
  }
  const { said, heard } = await finish();
  expect(heard).toEqual(said);
  expect([server.peers, player.alive, auth.mock.calls.length]).toEqual([[peer], true, 1]);
});

test("a resume token is replaced at each use, and the old one works only until the client has shown that it has the new", async () => {
  const server = chatServer();
  const { url } = await serve(server);
  const { client, answer } = await joinRaw(url);
  const first = await greet(url, answer.resume);
  expect(first).toMatchObject({ resumed: true, resume: expect.stringMatching(/^[\w-]{16}\.[\w-]{43}$/) });
  expect(first.resume).not.toBe(answer.resume);

  // As if that answer had been lost.
  const second = await greet(url, answer.resume);
  expect(second).toMatchObject({ resumed: true, resume: first.resume });

  // The client's first packet, which the server has already.
  second.socket.send(Buffer.of(0, 0, 0, 0xff, 0xff, 0));
  second.socket.ping();
  await once(second.socket, "pong");
  expect(await greet(url, answer.resume)).toMatchObject({ resumed: false });
  expect(await greet(url, first.resume)).toMatchObject({ resumed: true });
  expect(server.peers.map(({ id }) => id)).toEqual([client.peerId]);
});

test("a wrong token disturbs nobody, and leads to auth", async () => {
  const [server, auth] = [chatServer(), vi.fn().mockReturnValueOnce({ name: "Ada" })];
  const { url } = await serve(server, { auth });
  const { client, answer } = await joinRaw(url);
  const [id] = answer.resume.split(".");
  for (const resume of ["", id, `${id}.`, `${id}.${"A".repeat(43)}`, `${id}.${"é".repeat(43)}`]) {
    const socket = await openRaw(url);
    socket.send(JSON.stringify({ protocol: 1, resume }));
    expect(await goodbye(socket)).toMatchObject({ code: "unauthorised" });
  }
  expect(await echo(client, "hi")).toBe("hi");
});

test("logging a client or a peer shows no token", async () => {
  const server = chatServer();
  const { url } = await serve(server);
  const client = await join(url, { token: "open sesame" });
  const { answer } = await joinRaw(url);
  const printed = inspect([client, server], { depth: 30, maxArrayLength: 10 });
  expect(printed).toContain("Guest");
  expect(printed).not.toContain("open sesame");
  expect(printed).not.toContain(answer.resume.split(".")[1]);
  expect(printed).not.toMatch(/[\w-]{16}\.[\w-]{43}/);
});

test("a page that closes leaves at once", async () => {
  const server = chatServer();
  (await joinRaw((await serve(server)).url)).socket.close(1001);
  expect(await nextLeave(server)).toMatchObject({ code: "left" });
});

test("a client that was kicked while away is told so when it comes back", async () => {
  const server = chatServer();
  const relay = await tcpRelay((await serve(server)).port);
  const client = await join(relay.url);
  relay.isDown = true;
  relay.cut();
  await tickWhen(server, () => server.peers[0].away);
  server.peers[0].kick("Be nice");
  await nextLeave(server);
  relay.isDown = false;
  expect(await disconnection(client)).toMatchObject({ code: "kicked", message: "Be nice" });
});

test("a second login replaces the first, and brings its own data", async () => {
  const server = chatServer();
  const { url } = await serve(server, { auth: ({ name, token }) => ({ name, account: "7", data: { token } }) });
  const first = await join(url, { token: "laptop" });
  await join(url, { token: "phone" });
  expect(await disconnection(first)).toMatchObject({ code: "replaced" });
  expect(server.peers.map(({ account, data }) => [account, data])).toEqual([["7", { token: "phone" }]]);
});

test("after a restart the client joins its room afresh, with a fresh token", async () => {
  const tokens = ["second", "first"];
  const auth = ({ token }) => ({ name: token });
  const listener = await serve(createRooms(game, setUpChat), { auth });
  const client = await join(listener.url, {
    room: "arena",
    token: async () => (tokens.length > 1 ? tokens.pop() : tokens[0]),
  });
  const seen = [];
  client.onEnter(Player, ({ name }) => seen.push(`enter ${name}`));
  client.onLeave(Player, ({ name }) => seen.push(`leave ${name}`));
  const [away, back] = [absence(client), comeback(client)];
  await listener.close("Updating", { restart: true });
  expect(await away).toMatchObject({ code: "restart", message: "Updating" });
  await serve(createRooms(game, setUpChat), { auth, port: listener.port });
  expect([await back, client.room, await echo(client, "hi")]).toEqual(["rejoined", "arena", "hi"]);
  expect(seen).toEqual(["enter first", "leave first", "enter second"]);
});

test.each([
  ["other definitions", () => createServer(defineGame({})), {}, "mismatch"],
  ["a login that is no longer good", chatServer, { auth: () => undefined }, "unauthorised"],
])("after a restart, %s closes the client", async (_, makeServer, options, code) => {
  const listener = await serve(chatServer());
  const client = await join(listener.url);
  await listener.close(undefined, { restart: true });
  await serve(makeServer(), { port: listener.port, ...options });
  expect(await disconnection(client)).toMatchObject({ code });
});

test("a private room is resumed, but not made again after a restart", async () => {
  const listener = await serve(createRooms(game, setUpChat));
  const via = impairment();
  const client = await join(listener.url, { create: true, via });
  via.drop();
  expect(await comeback(client)).toBe("resumed");
  await listener.close(undefined, { restart: true });
  await serve(createRooms(game, setUpChat), { port: listener.port });
  expect(await disconnection(client)).toMatchObject({ code: "no-such-room" });
});

test("closing a client that is trying to come back, or its giving up, leaves nothing to keep Node alive", async () => {
  const codes = await runProgram(`
    import { connect } from "wildwire";
    import { listen } from "wildwire/node";
    import { impairment } from "wildwire/testing";
    const listener = await listen(chat.chatServer(), { auth: "guests", port: 0 });
    const via = impairment();
    const clients = [];
    for (const options of [{}, { reconnectSeconds: 0.5 }, { via }]) clients.push(await connect(chat.game, listener.url, options));
    via.setConditions({ loss: 1 });
    clients[2].close();
    await listener.close(undefined, { restart: true });
    await chat.disconnection(clients[1]);
    clients[0].close();
    console.log(JSON.stringify(clients.map((client) => client.closeReason.code)));
  `);
  expect(codes).toEqual(["left", "restart", "left"]);
});

test("a token function that fails rejects connect with its error", async () => {
  const token = () => Promise.reject(new Error("No login server"));
  await expect(connect(game, (await serve(chatServer())).url, { token })).rejects.toThrow("No login server");
});
