import { once } from "node:events";
import { createServer as createTcpServer } from "node:net";
import { expect, test } from "vitest";
import { CloseReason, connect, connectLocal, createRooms, defineGame, entity, listRooms, t } from "wildwire";
import { WebSocketServer } from "ws";
import { chatServer, disconnection, echo, game, nextLeave, Player, Say, setUpChat } from "../runtime/chat.ts";
import { closing, runProgram, serve, started, website } from "./loopback.ts";

async function unusedUrl() {
  const listener = await serve(chatServer());
  await listener.close();
  return listener.url;
}

test("connect resolves with what the client owns already there", async () => {
  const { url } = await serve(chatServer());
  const client = await connect(game, url, { name: "Ada" });
  expect(client.connected).toBe(true);
  expect(client.query(Player).map((player) => player.name)).toEqual(["Ada"]);
  expect(client.room).toBeUndefined();
});

test("messages of every length cross intact, around the lengths at which a frame's header grows", async () => {
  const { url } = await serve(chatServer({ tickRate: 240 }));
  const client = await connect(game, url);
  for (const length of [0, ...Array.from({ length: 30 }, (_, step) => 100 + step), 5000, 20_000]) {
    const text = "abcdefg".repeat(3000).slice(0, length);
    expect(await echo(client, text)).toBe(text);
  }
});

test("an http URL works, as a string or an object, and with a page's query and fragment", async () => {
  const { port } = await serve(chatServer());
  expect((await connect(game, `http://localhost:${port}/?level=2#chat`)).connected).toBe(true);
  expect((await connect(game, new URL(`ws://127.0.0.1:${port}`))).connected).toBe(true);
});

test.each(["https", "wss"])("a %s URL starts TLS", async (scheme) => {
  const TLS_HANDSHAKE = 0x16;
  const server = await started(createTcpServer());
  const refused = expect(connect(game, `${scheme}://127.0.0.1:${server.address().port}`)).rejects.toThrow("wss://");
  const [stream] = await once(server, "connection");
  const [bytes] = await once(stream, "data");
  stream.destroy();
  expect(bytes[0]).toBe(TLS_HANDSHAKE);
  await refused;
});

test("a URL without a scheme is rejected with an example", async () => {
  await expect(connect(game, "localhost:2567")).rejects.toThrow('"ws://localhost:2567"');
});

test("an unreachable server is named in the rejection, without the URL's query", async () => {
  const url = await unusedUrl();
  for (const attempt of [() => connect(game, `${url}?key=secret`), () => listRooms(`${url}?key=secret`)]) {
    const reason = await attempt().catch((error) => error);
    expect(reason).toBeInstanceOf(CloseReason);
    expect(reason.code).toBe("lost");
    expect(reason.message).toMatch(new RegExp(`^Could not connect to ${url}/: .*ECONNREFUSED`));
  }
});

test.each([
  ["connect", (url, options) => connect(game, url, options)],
  ["listRooms", listRooms],
])("%s gives up on a server that never answers, and closes its socket", async (_name, attempt) => {
  const server = await started(createTcpServer());
  const closed = once(server, "connection").then(([stream]) => closing(stream.resume()));
  const url = `ws://127.0.0.1:${server.address().port}`;
  await expect(attempt(url, { connectSeconds: 0.5 })).rejects.toMatchObject({ code: "timeout" });
  await closed;
});

test.each(["hello", '{"room":7}', '{"rooms":[null]}', Buffer.from([0xff]), Buffer.alloc(0)])(
  "a server that answers %j is rejected as malformed",
  async (answer) => {
    const server = await website();
    new WebSocketServer({ server }).on("connection", (socket) => socket.send(answer));
    const url = `ws://127.0.0.1:${server.address().port}`;
    await expect(connect(game, url)).rejects.toMatchObject({ code: "malformed" });
    await expect(listRooms(url)).rejects.toMatchObject({ code: "malformed" });
  },
);

test("a client with other definitions is told what differs", async () => {
  const { url } = await serve(chatServer());
  const other = defineGame({ entities: { Player: entity({ name: t.bool() }) } });
  await expect(connect(other, url)).rejects.toMatchObject({
    code: "mismatch",
    message: expect.stringContaining("Player.name"),
  });
});

test("a full server refuses, and a kick carries its message", async () => {
  const server = chatServer({ maxClients: 1 });
  const { url } = await serve(server);
  const client = await connect(game, url);
  await expect(connect(game, url)).rejects.toMatchObject({ code: "full" });
  server.peers[0].kick("Be nice");
  expect(await disconnection(client)).toMatchObject({ code: "kicked", message: "Be nice" });
});

test("a command sent just before leaving is handled", async () => {
  const server = chatServer();
  const said = [];
  server.onCommand(Say, (_peer, { text }) => said.push(text));
  const client = await connect(game, (await serve(server)).url);
  client.send(Say, { text: "bye" });
  client.close();
  expect(await nextLeave(server)).toMatchObject({ code: "left" });
  expect(said).toEqual(["bye"]);
});

test("a local client and a remote one share a server", async () => {
  const server = chatServer();
  await connectLocal(server, { name: "Host" });
  const guest = await connect(game, (await serve(server)).url);
  await new Promise((resolve) => guest.onEnter(Player, ({ name }) => name === "Host" && resolve()));
  expect(guest.count(Player)).toBe(2);
});

test("rooms share a port: named ones are listed, and private ones are joined by code", async () => {
  const rooms = createRooms(game, setUpChat, { maxClients: 8 });
  const { url } = await serve(rooms);
  expect((await connect(game, url, { room: "arena" })).room).toBe("arena");
  const { room } = await connect(game, url, { create: true });
  expect((await connect(game, url, { room: room.toLowerCase() })).room).toBe(room);
  expect(rooms.get(room).server.peers).toHaveLength(2);
  await expect(connect(game, url, { room: "CDFH2345" })).rejects.toMatchObject({ code: "no-such-room" });
  expect(await listRooms(url)).toEqual([{ name: "arena", clients: 1, maxClients: 8 }]);
});

test("a server without rooms lists none and refuses a request for one", async () => {
  const { url } = await serve(chatServer());
  expect(await listRooms(url)).toEqual([]);
  await expect(connect(game, url, { room: "arena" })).rejects.toMatchObject({ code: "no-such-room" });
});

test("once clients and listener have closed, nothing keeps Node alive", async () => {
  const code = await runProgram(`
    import { connect, connectLocal, createRooms, listRooms } from "wildwire";
    import { listen } from "wildwire/node";
    const rooms = createRooms(chat.game, chat.setUpChat);
    const listener = await listen(rooms, { auth: "guests", port: 0 });
    (await connect(chat.game, listener.url)).close();
    await connect(chat.game, listener.url, { room: "CDFH2345" }).catch(() => {});
    await connect(chat.game, listener.url, { timeoutSeconds: 0 }).catch(() => {});
    await connect(chat.game, listener.url, { connectSeconds: 0 }).catch(() => {});
    await listRooms(listener.url, { connectSeconds: 0 }).catch(() => {});
    await listRooms(listener.url);
    await connectLocal(rooms);
    const stayer = await connect(chat.game, listener.url, { create: true });
    await listener.close();
    await chat.disconnection(stayer);
    process.on("exit", () => console.log(JSON.stringify(stayer.closeReason.code)));
  `);
  expect(code).toBe("shutdown");
});

test("the browser build plays over the platform's WebSocket, and hints at why it cannot connect", async () => {
  const { url } = await serve(createRooms(game, setUpChat));
  const source = `
    import { connect } from "wildwire";
    const client = await connect(chat.game, "${url}", { room: "arena" });
    const heard = await chat.echo(client, "hi");
    client.close();
    const { message } = await connect(chat.game, "${url}/elsewhere").catch((error) => error);
    console.log(JSON.stringify({ room: client.room, heard, message }));
  `;
  expect(await runProgram(source, "--conditions=browser")).toEqual({
    room: "arena",
    heard: "hi",
    message: expect.stringContaining("refused this page's origin"),
  });
});
