import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { connect, createRooms, listRooms } from "wildwire";
import { listen } from "wildwire/node";
import { chatServer, game, setUpChat } from "../runtime/chat.ts";
import { GREETING, openRaw, serve, website } from "./loopback.ts";

const byToken = async ({ token }) => (token === "open sesame" ? { name: "Ali" } : undefined);

/** A hook that decides only when the test says so. */
function slowAuth() {
  const [asked, decision] = [Promise.withResolvers(), Promise.withResolvers()];
  const auth = () => {
    asked.resolve();
    return decision.promise;
  };
  return { auth, asked: asked.promise, decide: decision.resolve };
}

test.each([undefined, {}, { auth: "guest" }])("listening with the options %j says what to write", async (options) => {
  await expect(listen(chatServer(), options)).rejects.toThrow('Write auth: "guests"');
});

test("a guest's name is cleaned and shortened", async () => {
  const server = chatServer();
  await connect(game, (await serve(server)).url, { name: `\u0007${"x".repeat(100)}` });
  expect(server.peers[0].name).toBe("x".repeat(24));
});

test("the hook names the peer, and undefined refuses it before any room is created", async () => {
  const rooms = createRooms(game, setUpChat);
  const { url } = await serve(rooms, { auth: byToken });
  await expect(connect(game, url, { token: "wrong" })).rejects.toMatchObject({ code: "unauthorised" });
  expect(rooms.all()).toEqual([]);
  await connect(game, url, { token: "open sesame", name: "Mallory" });
  expect(rooms.get("lobby").server.peers[0].name).toBe("Ali");
});

test("the list of rooms is behind the same auth", async () => {
  const { url } = await serve(createRooms(game, setUpChat), { auth: byToken });
  await expect(listRooms(url)).rejects.toMatchObject({ code: "unauthorised" });
  expect(await listRooms(url, { token: "open sesame" })).toEqual([]);
});

test("the hook is given the request, and the token is in neither the URL nor the headers", async () => {
  const [httpServer, auth] = [await website(), vi.fn(byToken)];
  const { url, port } = await serve(createRooms(game, setUpChat), { httpServer, auth });
  const upgraded = once(httpServer, "upgrade");
  await connect(game, url, { token: "open sesame", name: " Ada\n", room: "arena" });
  expect(auth).toHaveBeenCalledExactlyOnceWith({
    token: "open sesame",
    name: "Ada",
    room: "arena",
    create: false,
    address: "127.0.0.1",
    headers: expect.objectContaining({ host: `localhost:${port}` }),
  });
  const [request] = await upgraded;
  expect(request.url + request.rawHeaders).not.toContain("sesame");
});

test("the hook sees the room as it will be looked up", async () => {
  const auth = vi.fn();
  const { url } = await serve(createRooms(game, setUpChat), { auth });
  for (const options of [{}, { room: "cdfh-2345" }, { create: true }]) {
    await expect(connect(game, url, options)).rejects.toMatchObject({ code: "unauthorised" });
  }
  expect(auth.mock.calls.flat()).toMatchObject([
    { room: "lobby", create: false },
    { room: "CDFH2345", create: false },
    { room: undefined, create: true },
  ]);
});

test.each([
  ["throws", () => JSON.parse("secret"), "secret"],
  ["rejects", () => Promise.reject(new Error("secret")), "secret"],
  ["returns no name", () => true, "return { name } or undefined"],
])("a hook that %s is reported, and the client is told nothing of it", async (_what, auth, reported) => {
  const onError = vi.fn();
  const { url } = await serve(chatServer(), { auth, onError });
  await expect(connect(game, url)).rejects.toMatchObject({
    code: "error",
    message: "The server failed while handling this client",
  });
  expect(onError).toHaveBeenCalledExactlyOnceWith(
    expect.objectContaining({ message: expect.stringContaining(reported) }),
    "auth",
  );
});

test("a hook that takes too long refuses the client, and its late answer admits nobody", async () => {
  const [server, { auth, decide }] = [chatServer(), slowAuth()];
  const { url } = await serve(server, { auth, authSeconds: 0.05 });
  await expect(connect(game, url)).rejects.toMatchObject({
    code: "timeout",
    message: expect.stringContaining("0.05 s"),
  });
  decide({ name: "Late" });
  await listRooms(url);
  expect(server.clientCount).toBe(0);
});

test("a client that hangs up during auth gets no room", async () => {
  const [rooms, { auth, asked, decide }] = [createRooms(game, setUpChat), slowAuth()];
  const httpServer = await website();
  const { url } = await serve(rooms, { auth, httpServer });
  const [[stream], socket] = await Promise.all([once(httpServer, "connection"), openRaw(url)]);
  socket.send(GREETING);
  await asked;
  socket.close();
  await Promise.all([once(stream, "close"), once(socket, "close")]);
  decide({ name: "Gone" });
  expect(await listRooms(url)).toEqual([]);
});

test("closing the listener tells a client that is waiting for auth", async () => {
  const { auth, asked } = slowAuth();
  const listener = await serve(chatServer(), { auth });
  const refused = expect(connect(game, listener.url)).rejects.toMatchObject({ code: "shutdown" });
  await asked;
  await listener.close();
  await refused;
});
