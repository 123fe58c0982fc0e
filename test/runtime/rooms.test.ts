import { expect, test, vi } from "vitest";
import { connectLocal, createRooms } from "wildwire";
import { disconnection, game, setUpChat } from "./chat.ts";
import { awaited, useFakeTime } from "./fake-time.ts";

useFakeTime();

const join = (rooms, options) => awaited(connectLocal(rooms, options));

test("a named room is set up once, on demand, with the server options, and is listed", async () => {
  const setup = vi.fn(setUpChat);
  const rooms = createRooms(game, setup, { maxClients: 4, tickRate: 20 });
  expect(rooms.list()).toEqual([]);
  for (const room of ["arena", "arena", "backyard"]) expect((await join(rooms, { room })).room).toBe(room);
  expect(rooms.list()).toEqual([
    { name: "arena", clients: 2, maxClients: 4 },
    { name: "backyard", clients: 1, maxClients: 4 },
  ]);
  const arena = rooms.get("arena");
  expect(setup).toHaveBeenCalledTimes(2);
  expect(setup.mock.calls[0][0]).toBe(arena.server);
  expect(setup.mock.calls[0][1]).toBe(arena);
  expect(arena.server.settings.tickRate).toBe(20);
});

test("a client that asks for no room goes to the default one", async () => {
  expect((await join(createRooms(game, setUpChat))).room).toBe("lobby");
  expect((await join(createRooms(game, setUpChat, { defaultRoom: "plaza" }))).room).toBe("plaza");
});

test("a private room is not listed, and its code works however it is typed", async () => {
  const rooms = createRooms(game, setUpChat);
  const { room: code } = await join(rooms, { create: true });
  const typed = ` ${code.slice(0, 4).toLowerCase()} - ${code.slice(4)}\n`;
  expect((await join(rooms, { room: typed })).room).toBe(code);
  expect(rooms.get(typed).server.peers).toHaveLength(2);
  expect(rooms.list()).toEqual([]);
  expect(rooms.all().map((room) => room.isPrivate)).toEqual([true]);
});

test("codes have eight characters, none easily mistaken for another", () => {
  const rooms = createRooms(game, () => {});
  for (let count = 0; count < 100; count++) expect(rooms.create().name).toMatch(/^[^\W_a-z01BGILOSUZ]{8}$/);
});

test("a code that is in use is drawn again", () => {
  vi.spyOn(crypto, "getRandomValues")
    .mockImplementationOnce((draws) => draws)
    .mockImplementationOnce((draws) => draws);
  const rooms = createRooms(game, () => {});
  expect(rooms.create().name).toBe("CCCCCCCC");
  expect(rooms.create().name).not.toBe("CCCCCCCC");
});

test.each([
  [{ room: "cdfh-2345" }, 'There is no room "CDFH2345"'],
  [{ room: "mistyped", create: false }, 'There is no room "mistyped"'],
  [{ room: "arena", create: true }, "cannot be named"],
  [{ room: "" }, "1 to 64 characters"],
  [{ room: "x".repeat(65) }, "1 to 64 characters"],
  [{ room: "two\nlines" }, "control characters"],
])("the request %j is refused and creates nothing", async (request, message) => {
  const rooms = createRooms(game, setUpChat);
  await expect(join(rooms, request)).rejects.toMatchObject({
    code: "no-such-room",
    message: expect.stringContaining(message),
  });
  expect(rooms.all()).toEqual([]);
});

test("a room's name can have 1 character, and 64", () => {
  const rooms = createRooms(game, setUpChat);
  for (const name of ["x", "x".repeat(64)]) expect(rooms.create(name).name).toBe(name);
});

test("server code can create a room, but not twice and not under a code", async () => {
  const rooms = createRooms(game, setUpChat);
  const { server } = rooms.create("arena");
  await join(rooms, { room: "arena", create: false });
  expect(server.peers).toHaveLength(1);
  expect(() => rooms.create("arena")).toThrow("already exists");
  expect(() => rooms.create("CDFH2345")).toThrow("private room's code");
});

test("a room closes once it has been empty for emptySeconds without a break", async () => {
  const rooms = createRooms(game, setUpChat, { emptySeconds: 5 });
  const { server, name } = rooms.create();
  await vi.advanceTimersByTimeAsync(4000);
  const client = await join(rooms, { room: name });
  await vi.advanceTimersByTimeAsync(10_000);
  client.close();
  await vi.advanceTimersByTimeAsync(4900);
  expect(server.closed).toBe(false);
  await vi.advanceTimersByTimeAsync(200);
  expect(server.closed).toBe(true);
  expect(vi.getTimerCount()).toBe(0);
  await expect(join(rooms, { room: name })).rejects.toMatchObject({ code: "no-such-room" });
});

test("a room that the server named stays listed while empty, and one that a client named does not", async () => {
  const rooms = createRooms(game, setUpChat, { emptySeconds: 5 });
  rooms.create("north");
  rooms.create("match 1", { emptySeconds: 1 });
  for (const room of ["north", "mine"]) (await join(rooms, { room })).close();
  await vi.advanceTimersByTimeAsync(6000);
  expect(rooms.list().map(({ name }) => name)).toEqual(["north"]);
});

test("with emptySeconds of 0 a room lasts exactly as long as its clients", async () => {
  const rooms = createRooms(game, setUpChat, { emptySeconds: 0 });
  (await join(rooms)).close();
  await vi.advanceTimersByTimeAsync(50);
  expect(rooms.all()).toEqual([]);
});

test("past maxRooms no room is created until one closes, and those that exist can be joined", async () => {
  const rooms = createRooms(game, setUpChat, { maxRooms: 2 });
  const [first] = [rooms.create(), rooms.create("arena")];
  await expect(join(rooms, { room: "third" })).rejects.toMatchObject({ code: "full" });
  await expect(join(rooms, { create: true })).rejects.toMatchObject({ code: "full" });
  await join(rooms, { room: "arena" });
  first.server.close();
  expect((await join(rooms, { room: "third" })).connected).toBe(true);
});

test("a setup that throws refuses that client, is reported, and leaves nothing behind", async () => {
  const [onError, onClose, error] = [vi.fn(), vi.fn(), new Error("secret")];
  const setup = vi.fn(setUpChat).mockImplementationOnce((server) => {
    server.onClose(onClose);
    throw error;
  });
  const rooms = createRooms(game, setup, { onError });
  await expect(join(rooms)).rejects.toMatchObject({ code: "error", message: "The server could not set up the room" });
  expect(onError.mock.calls).toEqual([[error, "room setup"]]);
  expect(onClose).toHaveBeenCalledOnce();
  expect(rooms.all()).toEqual([]);
  expect(vi.getTimerCount()).toBe(0);
  expect((await join(rooms)).connected).toBe(true);
});

test("an async setup that rejects is reported and closes its room", async () => {
  const onError = vi.fn();
  const rooms = createRooms(game, () => Promise.reject(new Error("secret")), { onError });
  await expect(join(rooms)).rejects.toThrow("could not set up");
  expect(onError).toHaveBeenCalledOnce();
  expect(rooms.all()).toEqual([]);
});

test("closing the rooms tells every client, stops every timer and creates no more", async () => {
  const rooms = createRooms(game, setUpChat);
  const clients = [await join(rooms), await join(rooms, { create: true })];
  rooms.close("Back soon");
  const reason = { code: "shutdown", message: "Back soon" };
  for (const client of clients) expect(await disconnection(client)).toMatchObject(reason);
  expect(vi.getTimerCount()).toBe(0);
  await expect(join(rooms)).rejects.toMatchObject(reason);
});

test("a bad option throws when the rooms are created, not when the first client comes", () => {
  expect(() => createRooms(game, setUpChat, { tickRate: 0 })).toThrow("tickRate");
  expect(() => createRooms(game, setUpChat, { maxRooms: Infinity })).toThrow("maxRooms");
  expect(() => createRooms(game, setUpChat, { defaultRoom: "" })).toThrow("a room's name");
});
