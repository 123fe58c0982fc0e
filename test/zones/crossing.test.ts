import { describe, expect, test } from "vitest";
import {
  command,
  control,
  defineGame,
  drive,
  entity,
  event,
  mirroredSet,
  predict,
  predicted,
  request,
  t,
  zoned,
} from "wildwire";
import { twoServers } from "./two-servers.ts";

const tag = t.string();
const Sheep = entity({ tag, position: t.position(), wool: t.int() });
const Player = entity({
  tag,
  position: t.position(),
  bag: t.list(t.int()).ownerOnly(),
  pets: t.list(t.ref(Sheep)),
});
const Walk = control(Player, { input: { x: t.int({ min: -1, max: 1 }) }, predicts: ["position"] });
const Shear = command({ sheep: t.ref(Sheep), number: t.int() });
const Ask = request({ number: t.int() }, { reply: { number: t.int() } });
const Told = event({ number: t.int() });
const Felled = mirroredSet(t.int(), t.bool(), { subscribers: "chosen" });
const game = defineGame(
  { entities: { Sheep, Player }, commands: { Shear, Ask }, events: { Told }, mirroredSets: { Felled } },
  predicted({ Walk }),
  zoned(),
);
const walk = (player, { x }, seconds) => {
  player.position.x += 5 * x * seconds;
};

function start(network) {
  const log = { sheared: [], hooks: [] };
  const world = twoServers(
    game,
    [Sheep, Player],
    (server, side) => {
      const tags = side === "west" ? ["a", "b", "c", "west"] : ["east", "c", "b", "a"];
      const flock = tags.map((tag) => server.spawn(Sheep, { tag }));
      const player = server.spawn(Player, { tag: "Ada", bag: [1, 2], pets: flock.filter(({ tag }) => tag === "b") });
      const walkers = drive(server, Walk, walk);
      // The east sees the flock two ticks late, as it would see copies.
      server.onTick(() => {
        for (const sheep of flock) sheep.position.z = (6 * (server.tick - (side === "east" ? 2 : 0))) / 30;
      });
      server.onJoin((peer) => {
        player.owner = peer;
        peer.viewTarget = player;
        walkers.give(peer, player);
      });
      server.onCommand(Shear, (peer, { sheep, number }) => {
        log.sheared.push([sheep?.tag, number]);
        peer.send(Told, { number });
      });
      server.onRequest(Ask, (_peer, payload) => payload);
      for (const hook of ["onJoin", "onReady", "onArrive", "onDepart", "onLeave"])
        server[hook](() => log.hooks.push(`${side} ${hook}`));
      for (const section of side === "west" ? [1, 2] : [1]) {
        server.mirroredSet(Felled, section).set(7, true);
        server.onArrive((peer) => server.mirroredSet(Felled, section).subscribe(peer));
      }
    },
    network,
  );
  const cross = (options) =>
    world.cross((from, to) => {
      to.position = from.position;
    }, options);
  const sheep = (name) => world.client.query(Sheep).find(({ tag }) => tag === name);
  return { ...log, world, client: world.client, cross, sheep };
}

describe.each([
  ["a WebSocket", { reconnect: true, roundTripMs: 100 }],
  ["lossy datagrams", { roundTripMs: 100, jitterMs: 20, loss: 0.05 }],
])("crossing to another server on %s", (_name, network) => {
  test("keeps the client's objects, and tells it only of what differs", () => {
    const { world, client, cross, sheep } = start(network);
    const [player, b] = [client.viewTarget, sheep("b")];
    const heard = [];
    client.onLeave(Sheep, ({ tag }) => heard.push(`${tag} left`));
    client.onEnter(Sheep, ({ tag }) => tag === "east" && heard.push("east entered"));
    client.onChange(Sheep, "wool", ({ tag }, wool) => heard.push(`${tag} has ${wool}`));
    for (const field of ["bag", "pets"]) client.onChange(Player, field, () => heard.push(field));
    client.onAway(() => heard.push("away"));
    world.east.find("a").wool = 3;
    cross();
    world.step(60);
    expect(heard).toEqual(["west left", "east entered", "a has 3"]);
    expect(client.viewTarget).toBe(player);
    expect(player.pets[0]).toBe(b);
    expect([b.id, player.owned, [...player.bag]]).toEqual([world.east.find("b").id, true, [1, 2]]);
    world.east.find("b").wool = 9;
    world.step(30);
    expect(b.wool).toBe(9);
  });

  test("shows no jump in the own character or in others, there and back", () => {
    const { world, client, cross, sheep } = start(network);
    const prediction = predict(client, Walk, { step: walk, input: () => ({ x: 1 }) });
    world.step(120);
    const [player, a, corrections] = [client.viewTarget, sheep("a"), prediction.corrections];
    const trail = [];
    world.eachFrame = () => trail.push([client.interpolate(player, "position").x, client.interpolate(a, "position").z]);
    for (let times = 0; times < 3; times++) {
      cross();
      world.step(45);
    }
    const speeds = (axis) => trail.slice(1).map((at, i) => 60 * (at[axis] - trail[i][axis]));
    expect(Math.min(...speeds(0))).toBeGreaterThan(4.4);
    expect(Math.max(...speeds(0))).toBeLessThan(5.6);
    expect(Math.min(...speeds(1))).toBeGreaterThan(3.5);
    expect(Math.max(...speeds(1))).toBeLessThan(8.5);
    expect(prediction.corrections).toBe(corrections);
    expect(world.east.find("Ada").position.x).toBeCloseTo(player.position.x, -0.5);
  });

  test("handles each command and request once and in order, with its references, and loses no answer", async () => {
    const { world, client, cross, sheep, sheared } = start(network);
    const [b, told, asked] = [sheep("b"), [], []];
    client.onEvent(Told, ({ number }) => told.push(number));
    world.eachFrame = () => {
      client.send(Shear, { sheep: b, number: asked.length });
      asked.push(client.request(Ask, { number: asked.length }));
    };
    for (const commitTicks of [0, 2, 20]) {
      cross({ commitTicks });
      world.step(30);
    }
    world.eachFrame = () => {};
    world.step(90);
    const numbers = [...asked.keys()];
    expect(sheared).toEqual(numbers.map((number) => ["b", number]));
    expect(told).toEqual(numbers);
    expect((await Promise.all(asked)).map(({ reply }) => reply?.number)).toEqual(numbers);
  });

  test("keeps the sections of a mirrored set that the next server sends too", () => {
    const { world, client, cross } = start(network);
    const removed = [];
    client.onMirroredSet(Felled, { remove: (_key, _value, section) => removed.push(section) });
    cross();
    world.step(200);
    expect(removed).toEqual([2]);
    expect(client.mirroredSet(Felled, 1).has(7)).toBe(true);
  });
});

test("a peer joins and leaves once, and arrives at and departs from each server", () => {
  const { world, client, cross, hooks } = start({ reconnect: true });
  cross();
  world.step(30);
  expect(world.west.server.clientCount).toBe(0);
  client.close();
  world.step(30);
  expect(hooks).toEqual([
    "west onJoin",
    "west onArrive",
    "west onReady",
    "west onDepart",
    "east onArrive",
    "east onDepart",
    "east onLeave",
  ]);
});

test("a client that is only expected is no peer, and its commands do nothing", () => {
  const { world, sheared } = start({ reconnect: true });
  const key = world.invite();
  expect([world.east.server.peers, world.east.server.clientCount]).toEqual([[], 1]);
  world.west.crossings.withdraw(world.west.server.peers[0], key);
  world.step(10);
  expect([world.east.crossings.stateOf(key), world.east.server.clientCount, sheared]).toEqual(["absent", 0, []]);
});

test("after crossing, a lost connection resumes with the new server", () => {
  const { world, client, cross } = start({ reconnect: true, roundTripMs: 60 });
  const peer = cross();
  world.step(30);
  const comebacks = [];
  client.onBack((how) => comebacks.push(how));
  world.member.drop(500, false);
  world.step(60);
  expect([comebacks, world.east.server.peers]).toEqual([["resumed"], [peer]]);
});

test("the crossing ends well if the old connection breaks in the middle of it", () => {
  const { world, client, cross } = start({ reconnect: true, roundTripMs: 60 });
  const player = client.viewTarget;
  const key = world.invite();
  cross({ key, commitTicks: 0 });
  world.member.drop(0, false);
  world.step(60);
  expect([client.away, client.viewTarget === player, client.peerId]).toEqual([
    false,
    true,
    world.east.server.peers[0].id,
  ]);
});

test("a client whose next server never takes it joins afresh", () => {
  const { world, client } = start({ reconnect: true });
  const comebacks = [];
  client.onBack((how) => comebacks.push(how));
  world.west.crossings.depart(world.west.server.peers[0]);
  world.step(30 * 12);
  expect(comebacks).toEqual(["rejoined"]);
});
