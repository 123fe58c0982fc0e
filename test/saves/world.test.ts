import { expect, test } from "vitest";
import { createServer } from "wildwire";
import { memorySave } from "wildwire/saves";
import {
  at,
  Calendar,
  Chest,
  CURIO,
  Curio,
  Door,
  Gossip,
  Items,
  Notes,
  Post,
  savedWorld,
  valuesOf,
  village,
} from "./village.ts";

const wood = (amount) => ({ item: Items.wood, amount });
const byGold = (server) => server.query(Chest).sort((a, b) => a.gold - b.gold);

test("every kind of field comes back at full precision, after any number of restarts", () => {
  const world = savedWorld();
  const before = valuesOf(world.server.spawn(Curio, CURIO));
  expect(world.save.isNew).toBe(true);
  for (let i = 0; i < 2; i++) {
    const [curio] = world.restart().query(Curio);
    expect(valuesOf(curio)).toEqual(before);
    expect(curio.row).toBe(Items.sword);
    curio.flag = true;
  }
  expect(world.save.isNew).toBe(false);
});

test("only what is marked is saved", () => {
  const world = savedWorld();
  world.server.spawn(Post);
  world.server.spawn(Door, { position: at(9), isOpen: true, creaks: 4 });
  world.server.mirroredSet(Gossip).set(1, 1);
  const server = world.restart();
  expect([server.count(Post), server.mirroredSet(Gossip).size]).toEqual([1, 0]);
  expect(valuesOf(server.query(Door)[3])).toEqual({ position: at(0), isOpen: true, creaks: 0 });
});

test("game time carries on, also at another tick rate, and clients are told it", () => {
  const world = savedWorld();
  world.net.step(89);
  expect(world.restart().tick).toBe(90);
  const server = world.restart(village, { tickRate: 60 });
  expect(server.time).toBeCloseTo(91 / 30, 9);
  const { client } = world.join("ann");
  expect(client.serverTime).toBeCloseTo(server.time, 1);
});

test("changes, despawns and singletons are saved by themselves, and a crash goes back to the last save", () => {
  const world = savedWorld();
  const [kept, removed] = [1, 2].map((gold) => world.server.spawn(Chest, { gold }));
  world.net.run(2);
  kept.items.push(wood(5));
  world.server.despawn(removed);
  world.server.state(Calendar).day = 7;
  world.net.run(2);
  kept.gold = 99;
  world.net.run(1);
  expect(world.save.savedTime).toBe(4);
  const server = world.crash();
  expect(server.query(Chest).map(valuesOf)).toMatchObject([{ gold: 1, items: [{ amount: 5 }] }]);
  expect([server.state(Calendar).day, server.time]).toEqual([7, 4]);
});

test("a flush from a handler waits for the end of its tick", async () => {
  const world = savedWorld();
  const [from, to] = [10, 0].map((gold) => world.server.spawn(Chest, { gold }));
  let flushed: unknown;
  world.server.after(0, () => {
    from.gold -= 3;
    flushed = world.save.flush();
    to.gold += 3;
  });
  world.net.step();
  await flushed;
  expect(byGold(world.crash()).map(({ gold }) => gold)).toEqual([3, 7]);
});

test("what close handlers write is saved", () => {
  const world = savedWorld();
  const { server } = world;
  server.onClose(() => server.spawn(Chest, { gold: 8 }));
  expect(world.restart().query(Chest)[0].gold).toBe(8);
});

test("references, owners, attachments and net settings come back", () => {
  const world = savedWorld();
  const cart = world.server.spawn(Chest, { gold: 1, position: at(5) }, { cullDistance: Infinity, dormancy: "dormant" });
  const box = world.server.spawn(Chest, { gold: 2 }, { owner: cart, relevancy: "as-owner", instigator: cart });
  world.server.spawn(Chest, { gold: 3 }, { owner: world.server.query(Post)[0] });
  world.server.spawn(Curio, {
    shelves: [
      [
        { x: 0, y: 0 },
        { stacks: [], keeper: world.server.query(Post)[0] },
      ],
    ],
  });
  world.net.run(2);
  box.net.attachTo(cart, at(0, 2), { turns: true });
  Object.assign(box.net, { hidden: true, priority: 5, updatesPerSecond: 2 });

  const server = world.restart();
  const [nextCart, nextBox, posted] = byGold(server);
  const { owner, net } = nextBox;
  expect([owner, net.parent, net.instigator].every((other) => other === nextCart)).toBe(true);
  expect([net.hidden, net.priority, net.updatesPerSecond, net.relevancy]).toEqual([true, 5, 2, "as-owner"]);
  expect([nextCart.net.cullDistance, nextCart.net.dormancy]).toEqual([Infinity, "dormant"]);
  expect(posted.owner).toBe(server.query(Post)[0]);
  expect(server.query(Curio)[0].shelves.get({ x: 0, y: 0 }).keeper).toBe(server.query(Post)[0]);
  Object.assign(nextCart, { position: at(8), yaw: 1 });
  world.net.step();
  expect([{ ...nextBox.position }, nextBox.yaw]).toEqual([at(8, 2), 1]);
});

test("a reference to a despawned entity never finds the next one in its slot", () => {
  const world = savedWorld();
  const target = world.server.spawn(Chest);
  world.server.spawn(Curio, {
    shelves: [
      [
        { x: 0, y: 0 },
        { stacks: [], keeper: target },
      ],
    ],
  });
  world.net.run(2);
  world.server.despawn(target);
  world.restart().spawn(Chest);
  expect(world.restart().query(Curio)[0].shelves.get({ x: 0, y: 0 }).keeper).toBeUndefined();
});

test("an entity that opts out is not loaded, nor is what it owns, until it opts in again", () => {
  const world = savedWorld();
  const [out, back] = [1, 2].map((gold) => world.server.spawn(Chest, { gold }));
  for (const owner of [out, back]) world.server.spawn(Chest, { gold: 10 * owner.gold }, { owner });
  world.net.run(2);
  out.persistent = back.persistent = false;
  world.net.run(2);
  back.persistent = true;
  expect(byGold(world.restart()).map(({ gold }) => gold)).toEqual([2, 20]);
  expect(world.save.unused).toEqual([]);
});

test("the level's entities come back changed or destroyed, on clients too, and untouched ones take no room", () => {
  const world = savedWorld();
  const [opened, broken, optedOut] = world.server.query(Door);
  opened.isOpen = true;
  world.server.despawn(broken);
  world.restart();
  expect(world.disk.dump()).not.toContain("Door@3");
  const { client } = world.join("ann");
  world.net.settle();
  expect(client.query(Door).map(({ position, isOpen }) => [position.x, isOpen])).toEqual([
    [1, true],
    [3, false],
  ]);
  world.server.get(optedOut.id).persistent = false;
  expect(world.restart().count(Door)).toBe(1);
});

test("a set's sections come back with their entries in order", () => {
  const world = savedWorld();
  const long = "k".repeat(4000);
  for (const key of ["c", "b", long, "a"]) world.server.mirroredSet(Notes, 7).set(key, wood(1));
  world.server.mirroredSet(Notes, 2 ** 32 - 1).set("far", wood(2));
  world.restart().mirroredSet(Notes, 7).delete("b");
  world.server.mirroredSet(Notes, 7).set("0", wood(3));
  world.server.mirroredSet(Notes, 7).set("c", wood(4));
  const server = world.restart();
  expect([...server.mirroredSet(Notes, 7)]).toEqual([
    ["c", wood(4)],
    [long, wood(1)],
    ["a", wood(1)],
    ["0", wood(3)],
  ]);
  expect(server.sectionsOf(Notes).sort()).toEqual([2 ** 32 - 1, 7]);
});

test("a failed write is reported, keeps its changes, and is tried again less and less often", async () => {
  const world = savedWorld();
  const chest = world.server.spawn(Chest, { gold: 1 });
  const doomed = world.server.spawn(Chest);
  const failedAt = [];
  world.server.onError((_, source) => failedAt.push([source, Math.round(world.server.time)]));
  world.disk.isFailing = true;
  for (let i = 0; i < 300; i++) world.server.step();
  expect(failedAt).toEqual([2, 3, 5, 9].map((time) => ["saving", time]));
  void world.save.flush();
  await expect(world.save.flush()).rejects.toThrow("Writing to the save in memory failed");
  expect(world.save.error.code).toBe("unavailable");

  chest.items.push(wood(2));
  world.server.despawn(doomed);
  world.disk.isFailing = false;
  await world.save.flush();
  expect(world.save.error).toBeUndefined();
  expect(world.crash().query(Chest).map(valuesOf)).toMatchObject([{ gold: 1, items: [{ amount: 2 }] }]);
});

test("the last save is tried again until closeSeconds have passed", async () => {
  for (const recovers of [true, false]) {
    const { server, disk } = savedWorld(village, { closeSeconds: 0.1 });
    server.step();
    disk.isFailing = true;
    server.close();
    disk.isFailing = !recovers;
    expect(await server.finished).toBe(recovers);
  }
});

test("nothing is written if the server closes before its first tick, as when a kit throws", () => {
  const world = savedWorld();
  world.server.spawn(Chest);
  const server = world.restart();
  const before = world.disk.dump();
  server.despawn(server.query(Chest)[0]);
  server.close();
  expect(world.disk.dump()).toBe(before);
});

test.each([
  ["has spawned", {}, (server) => server.spawn(Chest), "straight after createServer"],
  ["has ticked", {}, (server) => server.step(), "straight after createServer"],
  ["has a save", {}, (server) => memorySave().open(server), "already has a save"],
  ["lets an account in twice", { secondLogin: "allow" }, () => {}, "would need the same items"],
])("a server that %s cannot open a save", (_, options, prepare, message) => {
  const server = createServer(village, options);
  prepare(server);
  expect(() => memorySave().open(server)).toThrow(message);
});
