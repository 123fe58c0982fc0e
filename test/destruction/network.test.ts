import { expect, test } from "vitest";
import { defineGame, event, place, Random } from "wildwire";
import { createDestruction, destructible, destructibles, solidGrid } from "wildwire/destruction";
import { aboutY, at, ball, box, ruins, sameCells, Walker } from "../support/ruins.ts";

const grid = solidGrid([
  box(5, 4, 3, undefined, { material: "stone" }),
  box(2, 5, 3.4, undefined, { material: "wood" }),
]);
const Keep = destructible(grid, { toughness: { stone: 1.5 } });
const ROUGH = { roundTripMs: 150, jitterMs: 30, loss: 0.1, reordering: 0.1, duplication: 0.05 };

function gunner(destruction, seed = 1) {
  const random = new Random(seed);
  const point = () => at(random.between(-3, 3), random.between(0, 5), random.between(-2, 2));
  const shapes = [
    () => ball(random.between(0.1, 0.5), point()),
    () => ({ from: point(), to: point(), radius: 0.12 }),
    () => box(1, 0.2, 2, point(), { rotation: { ...point(), w: 1 } }),
  ];
  return () => destruction.damage(random.pick(shapes)(), { strength: random.between(0.5, 2) });
}

test.each([{ ordered: true, roundTripMs: 80 }, ROUGH])(
  "all who watch, join or come back under fire end with the server's cells: %o",
  async (network) => {
    const { server, net, destruction, join, run } = await ruins({ Keep }, { network });
    const keep = server.spawn(Keep, { rotation: aboutY(0.4) });
    const fire = gunner(destruction);
    const [watcher, wanderer, dropper] = [await join(), await join(), await join({ reconnect: true })];
    run(2);
    run(2, fire);
    const late = await join();
    net.peerOf(wanderer.client).viewFrom(at(900, 0, 0));
    net.drop(dropper.client, { seconds: 1 });
    run(2, fire);
    expect(wanderer.shown("standing")).toEqual([]);
    net.peerOf(wanderer.client).viewFrom(at(9, 0, 0));
    run(2, fire);
    run(3);
    expect(destruction.remainingOf(keep)).toBeLessThan(0.8);
    for (const player of [watcher, wanderer, dropper, late]) {
      expect(sameCells(player.cellsOf(keep), destruction.cellsOf(keep))).toBe(true);
      expect(player.destruction.isSettled).toBe(true);
    }
    expect([watcher, late].map((player) => player.destruction.counts.repairs)).toEqual([0, 0]);
  },
);

test("rays give the same answer on both sides, to the last bit", async () => {
  const { server, destruction, join, run } = await ruins({ Keep });
  server.spawn(Keep, { position: at(0.12345, 0.0007, -1 / 3), rotation: { x: 0.1, y: -0.7, z: 0.2, w: -0.3 } });
  const player = await join();
  run(1, gunner(destruction));
  run(1);
  const random = new Random(2);
  const point = (reach) =>
    at(random.between(-reach, reach), random.between(-reach, reach), random.between(-reach, reach));
  const rays = Array.from({ length: 1000 }, () => [point(4), point(1), 20]);
  const answers = (side) =>
    rays.map((ray) => side.castRay(...ray)).map((hit) => hit && { ...hit, entity: hit.entity.id });
  expect(answers(player.destruction)).toEqual(answers(destruction));
  expect(answers(destruction).filter(Boolean).length).toBeGreaterThan(100);
});

test("a hit costs a viewer a few bytes, and a client out of range nothing", async () => {
  const { server, destruction, join, run } = await ruins({ Keep });
  server.spawn(Keep);
  const [near, far] = [await join(), await join({ at: [900, 0, 0] })];
  function bytesIn(seconds, eachTick) {
    const before = [near, far].map(({ client }) => client.bytesReceived);
    run(seconds, eachTick);
    return [near, far].map(({ client }, i) => client.bytesReceived - before[i]);
  }
  run(3);
  const quiet = bytesIn(10);
  const loud = bytesIn(10, (tick) => {
    if (tick % 3 === 0) destruction.damage(ball(0.2, at((tick % 30) / 10 - 1.5, 0.5 + Math.floor(tick / 30) / 3, 1.5)));
  });
  expect((loud[0] - quiet[0]) / 100).toBeLessThanOrEqual(24);
  // Ten seconds can hold one keep-alive more or less.
  expect(loud[1] - quiet[1]).toBeLessThanOrEqual(10);
});

test("a late joiner is shown the holes from the first, and events keep coming while its cells are on their way", async () => {
  const Ping = event({});
  const Block = destructible(solidGrid(box(8, 8, 8)), { anchors: "all" });
  const { server, destruction, join, run } = await ruins({ Block }, { more: [{ events: { Ping } }] });
  const block = server.spawn(Block);
  const random = new Random(1);
  for (let i = 0; i < 3000; i++)
    destruction.damage(ball(0.25, at(random.between(-4, 4), random.between(0, 8), random.between(-4, 4))));
  const late = await join({ bytesPerSecond: 16_000, roundTripMs: 60 });
  const first = [];
  let pings = 0;
  late.client.onEvent(Ping, () => pings++);
  late.destruction.watch({ add: ({ cells }) => first.push({ count: cells.count, pings }) });
  run(6, () => server.broadcast(Ping));
  expect(first).toHaveLength(1);
  expect(first[0].count).toBe(destruction.cellsOf(block).count);
  expect(first[0].pings).toBeGreaterThan(20);
  expect(late.client.bytesReceived).toBeLessThan(destruction.cellsOf(block).words.byteLength / 2);
});

test("a renderer is told of a range that holds every changed cell, and of a restore", async () => {
  const { server, destruction, join, run } = await ruins({ Keep });
  const keep = server.spawn(Keep);
  const player = await join();
  run(0.5);
  const ranges = [];
  player.destruction.watch({ change: (_sight, range) => ranges.push(range) });
  const [sight] = player.shown("standing");
  expect(sight.cells).toBe(grid);
  destruction.damage(box(0.4, 0.2, 0.2, at(0, 1, 0)));
  run(0.2);
  destruction.restore(keep);
  run(4);
  expect(ranges).toEqual(Array(2).fill({ min: at(23, 9, 16), max: at(27, 11, 18) }));
  expect(sight.cells).toBe(grid);
  expect(player.destruction.counts.repairs).toBe(0);
});

test("a client whose cells have drifted finds out at the next hit there, and is repaired", async () => {
  const { server, destruction, join, run } = await ruins({ Keep }, { network: ROUGH });
  const keep = server.spawn(Keep);
  const player = await join();
  run(2);
  destruction.damage(ball(0.3, at(2, 3, 0)));
  run(1);
  player.cellsOf(keep).words.fill(0, 500, 900);
  destruction.damage(ball(0.4, at(0, 1, 0)));
  run(3);
  expect(player.destruction.counts.repairs).toBe(1);
  expect(sameCells(player.cellsOf(keep), destruction.cellsOf(keep))).toBe(true);
});

test("a last change that a client never got is found out once the cells have rested", async () => {
  const { server, destruction, join, run } = await ruins({ Keep });
  const keep = server.spawn(Keep);
  const player = await join();
  run(1);
  destruction.damage(ball(0.3, at(2, 3, 0)));
  run(0.2);
  const { sendToViewers } = server;
  server.sendToViewers = () => {};
  destruction.damage(ball(0.4, at(0, 1, 0)));
  run(0.2);
  server.sendToViewers = sendToViewers;
  expect(sameCells(player.cellsOf(keep), destruction.cellsOf(keep))).toBe(false);
  run(3);
  expect(sameCells(player.cellsOf(keep), destruction.cellsOf(keep))).toBe(true);
});

test("a placed destructible that was damaged while out of range, or before a join, catches up with no further hit", async () => {
  const { server, net, destruction, join, run } = await ruins({ Keep }, { more: [{ level: [place(Keep, [{}])] }] });
  const [keep] = server.query(Keep);
  const away = await join({ at: [900, 0, 0] });
  run(1);
  run(1, gunner(destruction));
  run(3);
  expect(away.cellsOf(keep) === grid).toBe(true);
  const late = await join();
  net.peerOf(away.client).viewFrom(at(9, 0, 0));
  run(1);
  for (const player of [away, late]) expect(sameCells(player.cellsOf(keep), destruction.cellsOf(keep))).toBe(true);
});

test("a joiner gets hundreds of damaged entities, even if destruction starts after it has connected", async () => {
  const Post = destructible(solidGrid(box(0.5, 1, 0.5)));
  const { server, net, destruction } = await ruins({ Post }, { network: { roundTripMs: 50 } });
  for (let i = 0; i < 300; i++) server.spawn(Post, { position: at(i / 3, 0, i % 3) });
  const client = net.join({ at: [0, 0, 0] });
  net.settle();
  destruction.damage(box(300, 0.5, 10, at(0, 1, 0)));
  net.settle();
  const seen = createDestruction(client, { Post });
  net.run(4);
  expect(new Set(client.query(Post).map((post) => seen.remainingOf(post).toFixed(1)))).toEqual(new Set(["0.7"]));
});

test.each([
  ["cells", destructible(solidGrid(box(5, 4, 3.1)))],
  ["toughness", destructible(grid, { toughness: { stone: 3 } })],
])("a client with other %s is refused at the handshake", async (_what, Other) => {
  const { net } = await ruins({ Keep });
  const client = net.join({ game: defineGame({ entities: { Walker } }, destructibles({ Keep: Other })) });
  net.run(1);
  expect(client.closeReason.code).toBe("mismatch");
  expect(client.closeReason.message).toMatch(/Keep.cellGrid/);
});

test("a client that asks for cells without end, or for what it does not see, gets a bounded answer", async () => {
  const { server, net, destruction, run } = await ruins({ Keep }, { network: { roundTripMs: 2000 } });
  const { commands, events, streams } = destructibles({ Keep });
  const keep = server.spawn(Keep);
  const walker = server.spawn(Walker);
  run(1, gunner(destruction));
  const client = net.join({ at: [0, 0, 0] });
  const answers = [];
  client.onEvent(events.CellsComing, ({ parts }) => answers.push(parts));
  client.onStream(streams.CellSnapshot, { record: () => {} });
  net.run(6);
  client.send(commands.FetchCells, { target: client.get(walker), ticket: 0 });
  for (let ticket = 1; ticket <= 200; ticket++) client.send(commands.FetchCells, { target: client.get(keep), ticket });
  net.run(30);
  expect(answers).toHaveLength(201);
  expect(answers.filter((parts) => parts !== undefined)).toHaveLength(64);
  keep.net.hidden = true;
  client.send(commands.FetchCells, { target: client.get(keep), ticket: 0 });
  net.run(5);
  expect(answers.slice(201)).toEqual([undefined]);
});
