import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { command, connect, createRooms, createServer, defineGame, entity, event, struct, t, table } from "wildwire";
import { serveInspector } from "wildwire/inspector";
import { impairment, simulate } from "wildwire/testing";
import { TOO_MANY_PAGES } from "../../src/inspector/page/messages.ts";
import { Atlas, Chest, game, populate } from "../support/inspected-world.ts";
import { recordingLogger } from "../support/log.ts";
import { openRaw, serve } from "./loopback.ts";

const TOKEN = "a secret of some length";
const EVERYWHERE = { minX: -9999, minZ: -9999, maxX: 9999, maxZ: 9999 };
const eventually = (read) => expect.poll(read, { timeout: 30_000 });

async function inspect(target) {
  const inspector = await serveInspector(target, { token: `${TOKEN}\n`, port: 0 });
  onTestFinished(() => inspector.close());
  return inspector;
}

/** Speaks as the page does. */
async function openPage({ url }, options) {
  const socket = await openRaw(`${url.replace("http", "ws")}live`, options);
  const page = { socket, bytes: 0, frame: undefined, wish: undefined };
  socket.on("message", (text) => Object.assign(page, { bytes: text.length, frame: JSON.parse(text) }));
  socket.send(TOKEN);
  await once(socket, "message");
  page.wish = (wish) => socket.send(JSON.stringify({ world: page.frame.world.id, ...wish }));
  return page;
}

test("the inspector does not start without a long token, and never repeats the one it was given", async () => {
  const server = createServer(game);
  for (const token of [undefined, "", "hunter2", " ".repeat(20)])
    await expect(serveInspector(server, { token, port: 0 })).rejects.toThrow(/^token: give a secret(?!.*hunter2)/);
});

test("without the token a socket is sent nothing, and only the page's own files are served", async () => {
  const { url } = await inspect(createServer(game));
  const socket = await openRaw(`${url.replace("http", "ws")}live`);
  const heard = [];
  socket.on("message", (text) => heard.push(text));
  socket.send(`${TOKEN}!`);
  socket.send(TOKEN);
  expect((await once(socket, "close"))[0]).toBe(4001);
  expect(heard).toEqual([]);
  expect((await fetch(`${url}..%2Fserve.ts`)).status).toBe(404);
  const { headers } = await fetch(url);
  expect(headers.get("referrer-policy")).toBe("no-referrer");
  expect(headers.get("content-security-policy")).toContain("default-src 'none'");
});

test("the inspector has nothing in the tick or in any link until a page opens, nor after it closes", async () => {
  const server = createServer(game, recordingLogger());
  await connect(game, (await serve(server)).url);
  const { connection } = server.peers[0];
  const attached = () => [server.monitor.stopwatch, connection.link.tap, connection.inlet].filter(Boolean).length;
  const inspector = await inspect(server);
  expect(attached()).toBe(0);
  const page = await openPage(inspector);
  page.wish({ player: 1, delayMs: 10 });
  await eventually(attached).toBe(3);
  page.socket.close();
  await eventually(attached).toBe(0);
});

test("a frame stays small however many entities and shapes there are", async () => {
  const server = createServer(game);
  populate(server, { wolves: 10, chests: 60_000, metres: 1000 });
  server.monitor.layer("Endless", function* () {
    for (;;) yield { x: 0, z: 0, radius: 1 };
  });
  const page = await openPage(await inspect(server));
  page.wish({ area: EVERYWHERE, listedType: 0 });
  await eventually(() => page.frame.world.map.countInArea).toBe(60_010);
  const { map, layers } = page.frame.world;
  expect(map.density.counts.reduce((sum, count) => sum + count)).toBe(60_010);
  expect([map.dots.length, map.listed.length, layers[1].isCut]).toEqual([10, 100, true]);
  expect(page.bytes).toBeLessThan(100_000);
  server.close();
});

test("a frame has 6,000 dots, 2,000 shapes, and 12 elements or 600 characters of a field, and no more", async () => {
  const Sign = entity({ position: t.position(), marks: t.list(t.int()), text: t.string({ maxLength: 999 }) });
  const server = createServer(defineGame({ entities: { Sign } }));
  const [sign] = Array.from({ length: 6000 }, () => server.spawn(Sign));
  Object.assign(sign, { marks: new Array(12).fill(1), text: "x".repeat(598) });
  const shapes = new Array(2000).fill({ x: 0, z: 0, radius: 1 });
  server.monitor.layer("Rings", () => shapes);
  const page = await openPage(await inspect(server));
  page.wish({ area: EVERYWHERE, entity: sign.id });
  const cuts = () => {
    const { map, layers, entity } = page.frame.world;
    const [marks, , text] = entity?.fields.map(({ value }) => value.includes("…")) ?? [];
    return [map.dots.length, layers[0].shapes.length, map.density !== undefined, layers[0].isCut, marks, text];
  };
  await eventually(cuts).toEqual([6000, 2000, false, false, false, false]);
  server.spawn(Sign);
  shapes.push(shapes[0]);
  sign.marks.push(1);
  sign.text += "x";
  await eventually(cuts).toEqual([0, 2000, true, true, true, true]);
});

test("a frame lists 500 rooms, 1,000 players and 100 entities of a type, and no more", async () => {
  const Sign = entity({ position: t.position() });
  const signs = defineGame({ entities: { Sign } });
  const net = simulate(createServer(signs, { maxClients: 1001 }));
  const rooms = createRooms(signs, () => {}, { ...recordingLogger(), maxRooms: 501 });
  onTestFinished(() => rooms.close());
  const ofWorld = await openPage(await inspect(net.server));
  ofWorld.wish({ listedType: 0 });
  for (const more of [0, 1]) {
    while (net.server.count(Sign) < 100 + more) net.server.spawn(Sign);
    for (let i = more * 1000; i < 1000 + more; i++) net.join();
    for (let i = more * 500; i < 500 + more; i++) rooms.roomFor({ room: `room${i}` });
    net.settle();
    await eventually(() => ofWorld.frame.world.playerCount).toBe(1000 + more);
    await eventually(() => ofWorld.frame.world.map.listed.length).toBe(100);
    expect(ofWorld.frame.world.players).toHaveLength(1000);
    expect((await openPage(await inspect(rooms))).frame.rooms).toHaveLength(500);
  }
});

test("a frame lists 50 streams, and counts the rest", async () => {
  const net = simulate(game);
  const page = await openPage(await inspect(net.server));
  for (const count of [50, 51]) {
    const newcomers = Array.from({ length: count - net.server.peers.length }, () => net.join());
    net.step(3);
    for (const client of newcomers) net.peerOf(client).stream(Atlas, new Uint8Array(1_000_000));
    net.step();
    await eventually(() => page.frame.world.streamCount).toBe(count);
    expect(page.frame.world.streams).toHaveLength(50);
  }
});

test("a page's message can have 16 KiB, and a longer one closes that page alone", async () => {
  const server = createServer(game);
  const chest = server.spawn(Chest);
  const inspector = await inspect(server);
  const [page, other] = [await openPage(inspector), await openPage(inspector)];
  const wish = JSON.stringify({ world: page.frame.world.id, entity: chest.id });
  other.socket.send(wish.padEnd(16 * 1024 + 1));
  await once(other.socket, "close");
  page.socket.send(wish.padEnd(16 * 1024));
  await eventually(() => page.frame.world.entity?.id).toBe(chest.id);
});

test("eight pages can be open, and a ninth is told why it cannot", async () => {
  const inspector = await inspect(createServer(game));
  await Promise.all(Array.from({ length: 8 }, () => openPage(inspector)));
  const ninth = await openRaw(`${inspector.url.replace("http", "ws")}live`);
  ninth.send(TOKEN);
  expect((await once(ninth, "close"))[0]).toBe(TOO_MANY_PAGES);
});

test("a wish that makes no sense harms nothing, and a layer that throws is reported", async () => {
  const { logger, entries } = recordingLogger();
  const server = createServer(game, { logger });
  const chest = server.spawn(Chest, { gold: 5 });
  server.monitor.layer("Broken", () => JSON.parse("{"));
  const inspector = await inspect(server);
  const [page, other] = [await openPage(inspector), await openPage(inspector)];
  other.socket.send("null");
  await once(other.socket, "close");
  page.wish({ area: { minX: "a" }, entity: -1, player: {}, hiddenTypes: 3, delayMs: "many", loss: 9 });
  await once(page.socket, "message");
  page.wish({ area: EVERYWHERE, entity: chest.id });
  await eventually(() => page.frame.world.entity?.fields[0]).toMatchObject({ name: "gold", value: "5" });
  const errors = entries.filter(({ level }) => level === "error").map(({ message }) => message);
  expect(new Set(errors)).toEqual(new Set(["error in the layer Broken"]));
});

const Say = command({ n: t.int() });
const Echo = event({ n: t.int() });
const echoes = defineGame({ commands: { Say }, events: { Echo } });

test.each([false, true])(
  "messages keep their order while delay and loss come and go, also across a resume (UDP: %s)",
  async (udp) => {
    const server = createServer(echoes, recordingLogger());
    server.onCommand(Say, (peer, { n }) => peer.send(Echo, { n }));
    const via = impairment();
    const client = await connect(echoes, (await serve(server, { udp })).url, { via, udp });
    const [peer] = server.peers;
    const heard = [];
    let said = 0;
    client.onEvent(Echo, ({ n }) => heard.push(n));
    const stop = server.onTick(() => client.send(Say, { n: said++ }));
    const page = await openPage(await inspect(server));

    page.wish({ impairsAll: true, delayMs: 200, loss: 0.1 });
    await eventually(() => peer.roundTripMs).toBeGreaterThan(150);
    const back = new Promise((resolve) => client.onBack(resolve));
    via.drop();
    expect(await back).toBe("resumed");
    const heardBefore = heard.length;
    await eventually(() => heard.length).toBeGreaterThan(heardBefore + 20);
    page.socket.close();
    await eventually(() => peer.roundTripMs).toBeLessThan(100);
    stop();
    await eventually(() => heard).toEqual(Array.from({ length: said }, (_, n) => n));
  },
);

test("added delay is not taken for congestion", async () => {
  const server = createServer(game, recordingLogger());
  populate(server, { wolves: 200, chests: 0, metres: 40 });
  await connect(game, (await serve(server)).url);
  const [peer] = server.peers;
  const page = await openPage(await inspect(server));
  page.wish({ player: 1, delayMs: 400 });
  await new Promise((resolve) => server.after(4, resolve));
  expect(peer.roundTripMs).toBeGreaterThan(300);
  // Taken for a queue, it would by now have cut the budget to 4,000. A busy machine can cost a halving or two.
  expect(peer.availableBytesPerSecond).toBeGreaterThan(4000);
});

test("an entity's fields are shown as a person reads them", async () => {
  const Items = table({}, { wood: {} });
  const Cart = entity({
    load: t.list(struct({ item: t.row(Items) }), { maxLength: 99 }),
    prices: t.map(t.int(), t.string(), { maxLength: 9 }),
    position: t.position(),
    next: t.ref(),
  });
  const server = createServer(defineGame({ entities: { Cart } }));
  const load = new Array(50).fill({ item: Items.wood });
  const cart = server.spawn(Cart, { load, prices: [[1, "a"]], position: { x: 1 / 3, y: 0, z: 2 } });
  cart.next = cart;
  const page = await openPage(await inspect(server));
  page.wish({ entity: cart.id });
  await eventually(() => page.frame.world.entity?.fields.map(({ value }) => value)).toEqual([
    `${"{ item: wood }\n".repeat(12)}… of 50`,
    `Cart #${cart.id}`,
    "x: 0.333, y: 0, z: 2",
    '[1, "a"]',
  ]);
});

test("a goodbye in either direction gets through the delay", async () => {
  const server = createServer(echoes, recordingLogger());
  const { url } = await serve(server);
  const [leaver, kicked] = [await connect(echoes, url), await connect(echoes, url)];
  const page = await openPage(await inspect(server));
  page.wish({ impairsAll: true, delayMs: 1000 });
  await eventually(() => page.frame.world.players.map(({ isImpaired }) => isImpaired)).toEqual([true, true]);
  const left = new Promise((resolve) => server.onLeave((_, reason) => resolve(reason.code)));
  leaver.close();
  expect(await left).toBe("left");
  server.peers[0].kick("Out");
  await eventually(() => kicked.closeReason?.message).toBe("Out");
});

test("a page that vanishes without closing lets go too", async () => {
  const server = createServer(echoes, recordingLogger());
  await connect(echoes, (await serve(server)).url);
  const page = await openPage(await inspect(server), { autoPong: false });
  page.wish({ player: 1, delayMs: 300 });
  await eventually(() => server.peers[0].roundTripMs).toBeGreaterThan(200);
  await eventually(() => server.peers[0].roundTripMs).toBeLessThan(100);
});

test("delay meant for a player of one room never falls on another room's", async () => {
  const rooms = createRooms(echoes, () => {}, recordingLogger());
  const { url } = await serve(rooms);
  await connect(echoes, url, { room: "first" });
  await connect(echoes, url, { room: "second" });
  const page = await openPage(await inspect(rooms));
  page.wish({ player: 1, delayMs: 50 });
  await eventually(() => page.frame.world.player?.isImpaired).toBe(true);
  rooms.get("first").server.close();
  await eventually(() => page.frame.rooms.length).toBe(1);
  expect(page.frame.world.players).toMatchObject([{ id: 1, isImpaired: false }]);
});
