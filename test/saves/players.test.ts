import fc from "fast-check";
import { expect, test } from "vitest";
import { at, Calendar, Chest, Door, Items, Player, savedWorld, valuesOf, village } from "./village.ts";

test("what a player owns is put away when it leaves, and is there for its join hooks when it returns", () => {
  const world = savedWorld();
  const ann = world.join("ann");
  Object.assign(ann.player, { position: at(40), bag: [{ item: Items.sword, amount: 1 }], breath: 3 });
  world.server.spawn(Chest, { gold: 5 }, { owner: ann.player });
  const reasons = [];
  world.server.onDespawn(Chest, (_, reason) => reasons.push(reason));
  ann.leave();
  expect([world.server.count(Player), world.server.count(Chest), reasons]).toEqual([0, 0, ["owner-left"]]);
  expect(world.restart().count(Player)).toBe(0);

  const spawned = [];
  world.server.onSpawn(Chest, (chest) => spawned.push([chest.gold, chest.owner.name]));
  expect(world.join("bob").player.bag).toHaveLength(0);
  const { client, player } = world.join("ann");
  world.net.settle();
  expect(valuesOf(player)).toMatchObject({ position: at(40), breath: 100 });
  expect(client.get(player).bag).toEqual([{ item: Items.sword, amount: 1 }]);
  expect(spawned).toEqual([[5, "ann"]]);
});

test("a player who is online in a crash comes back as of the last save, and only on joining", () => {
  const world = savedWorld();
  const { player } = world.join("ann");
  player.gold = 4;
  world.net.run(2);
  player.gold = 5;
  expect(world.crash().count(Player)).toBe(0);
  expect(world.join("ann").player.gold).toBe(4);
});

test("a rejoin or a second login before any save finds the same items, and not those given away", () => {
  const world = savedWorld(village, { autosaveSeconds: Infinity });
  const first = world.join("ann");
  const chest = world.server.spawn(Chest, {}, { owner: first.peer });
  void world.save.flush();
  first.player.gold = 9;
  chest.owner = undefined;
  first.leave();
  world.join("ann").player.gold++;
  const third = world.join("ann");
  expect([third.player.gold, world.server.count(Player), world.server.count(Chest)]).toEqual([10, 1, 1]);
  expect(chest.owner).toBeUndefined();
});

test("what a peer without an account owns is not saved", () => {
  const world = savedWorld();
  world.join(undefined);
  world.net.run(2);
  expect(world.crash().count(Player)).toBe(0);
  expect(world.disk.dump()).not.toContain("Player");
});

test("references to an offline player are absent, and come back with it, whatever was saved meanwhile", () => {
  const world = savedWorld();
  const [ann, bob] = [world.join("ann"), world.join("bob")];
  const values = {
    builder: ann.player,
    debts: [
      [ann.player, 3],
      [bob.player, 4],
    ],
  };
  const chest = world.server.spawn(Chest, values, { instigator: ann.player, dormancy: "dormant" });
  world.server.state(Calendar).mayor = ann.player;
  bob.player.friend = ann.player;
  ann.player.friend = chest;
  ann.leave();
  expect([chest.builder, chest.debts.size]).toEqual([undefined, 1]);
  const back = world.join("ann");
  world.net.settle();
  expect(chest.builder).toBe(back.player);
  expect(bob.client.get(chest).builder.name).toBe("ann");
  back.leave();

  chest.gold++;
  world.restart().query(Chest)[0].gold++;
  const [later] = world.restart().query(Chest);
  const [nextBob, nextAnn] = [world.join("bob").player, world.join("ann").player];
  for (const reference of [later.builder, later.net.instigator, nextBob.friend, world.server.state(Calendar).mayor])
    expect(reference).toBe(nextAnn);
  expect([later.debts.get(nextAnn), later.debts.get(nextBob)]).toEqual([3, 4]);
  expect(nextAnn.friend).toBe(later);
});

test("a reference that the game clears while its target is offline stays clear", () => {
  const world = savedWorld();
  const ann = world.join("ann");
  const chest = world.server.spawn(Chest, { builder: ann.player });
  ann.leave();
  chest.builder = undefined;
  world.join("ann");
  expect(chest.builder).toBeUndefined();
});

test("a reference outlasts the forgetting of thousands of absent entities that nothing refers to", () => {
  const world = savedWorld();
  const ann = world.join("ann");
  const chest = world.server.spawn(Chest, { builder: ann.player });
  for (let i = 0; i < 2000; i++) world.server.spawn(Door, {}, { owner: ann.peer });
  ann.leave();
  world.join("bob");
  const { player } = world.join("ann");
  expect(chest.builder).toBe(player);
});

test("an entity of the level that a player takes is in one place only, and can be put back", () => {
  const world = savedWorld();
  const ann = world.join("ann");
  Object.assign(world.server.query(Door)[0], { owner: ann.player, isOpen: true });
  world.net.run(2);
  expect(world.crash().count(Door)).toBe(2);
  const { peer } = world.join("ann");
  world.server.ownedBy(peer, Door)[0].owner = undefined;
  const server = world.restart();
  world.join("ann");
  expect(server.query(Door).map(({ isOpen }) => isOpen)).toEqual([false, false, true]);
});

test("an account that no database could hold is refused, and saving goes on", () => {
  const world = savedWorld();
  const client = world.net.join({ account: "nul\0" });
  expect(() => world.net.step(3)).toThrow("an account must be well-formed text");
  expect(client.closeReason.code).toBe("error");
  world.server.spawn(Chest);
  expect(world.restart().count(Chest)).toBe(1);
});

test("gold and chests are conserved over any joins, leaves, trades, failed writes, crashes and restarts", () => {
  const accounts = ["ann", "bob", "cy"];
  const kinds = ["join", "join", "leave", "pay", "pay", "give", "give", "melt", "wait", "fail", "crash", "restart"];
  const step = fc.tuple(fc.constantFrom(...kinds), fc.nat(99), fc.nat(99));
  const property = fc.property(fc.array(step, { minLength: 20, maxLength: 60 }), (steps) => {
    const world = savedWorld(village, { autosaveSeconds: 0.3 });
    for (let i = 0; i < 5; i++) world.server.spawn(Chest, { gold: 20 });
    void world.save.flush();
    const holders = () => [...world.server.query(Chest), ...world.server.query(Player)];
    const pick = (list, index) => list[index % list.length];
    const actions = {
      join: (a) => world.net.join({ account: pick(accounts, a) }),
      leave: (a) => pick(world.server.peers, a)?.kick(),
      pay(a, b) {
        const [from, to] = [pick(holders(), a), pick(holders(), b)];
        if (from?.gold > 0) [from.gold--, to.gold++];
      },
      give(a, b) {
        const chest = pick(world.server.query(Chest), a);
        if (chest) chest.owner = pick([undefined, ...world.server.peers, ...world.server.query(Player)], b);
      },
      melt(a) {
        const chest = pick(world.server.query(Chest), a);
        if (chest === undefined) return;
        world.server.spawn(Chest, { gold: chest.gold }, { owner: chest.owner });
        world.server.despawn(chest);
      },
      wait: (a) => world.net.step(a % 12),
      fail: () => Object.assign(world.disk, { isFailing: !world.disk.isFailing }),
      crash: () => world.crash(),
      restart() {
        world.disk.isFailing = false;
        world.restart();
      },
    };
    const tolerating = (act) => {
      try {
        act();
      } catch (error) {
        if (!error.message.includes("set to fail")) throw error;
      }
    };
    for (const [kind, a, b] of steps) {
      tolerating(() => actions[kind](a, b));
      tolerating(() => world.net.step(b % 3));
    }
    for (const account of accounts) world.net.join({ account });
    for (let i = 0; i < 10; i++) tolerating(() => world.net.step());
    expect([world.server.count(Chest), world.server.count(Player)]).toEqual([5, 3]);
    expect(holders().reduce((sum, { gold }) => sum + gold, 0)).toBe(100);
  });
  fc.assert(property, { seed: 6, numRuns: 120 });
});

test("a player who has left is read at once, through the migrations, with how long it has been away", async () => {
  const world = savedWorld();
  const [ann, bob] = [world.join("ann"), world.join("bob")];
  ann.player.gold = 4;
  ann.leave();
  expect((await world.save.readPlayer("ann")).entities[0].fields.gold).toBe(4);
  world.net.run(5);
  expect((await world.save.readPlayer("bob")).awaySeconds).toBe(0);
  bob.leave();
  world.restart(village, {
    migrations: { 1: { entity: ({ fields }) => fields.gold && Object.assign(fields, { gold: 2 * fields.gold }) } },
  });
  world.net.run(5);
  const { awaySeconds, entities } = await world.save.readPlayer("ann");
  expect([Math.round(awaySeconds), entities[0].fields.gold]).toEqual([10, 8]);
});

test("a deleted player starts afresh, and one who comes back while being deleted keeps everything", async () => {
  const world = savedWorld();
  for (const { player, leave } of [world.join("ann"), world.join("bob")]) {
    player.gold = 4;
    leave();
  }
  const deleted = world.save.deletePlayers(["ann", "bob"]);
  world.join("bob").leave();
  expect(await deleted).toBe(1);
  world.crash();
  expect([world.join("ann").player.gold, world.join("bob").player.gold]).toEqual([0, 4]);
});

test("while writes fail, a new player is let in behind 9,999 who have left and not behind 10,000", () => {
  const world = savedWorld();
  world.disk.isFailing = true;
  for (let i = 0; i < 9999; i++) world.save.keep(`left ${i}`, []);
  world.join("ann").leave();
  const bob = world.net.join({ account: "bob" });
  expect(() => world.net.step(3)).toThrow("10000 players are waiting");
  expect([world.join("ann").client.connected, bob.closeReason?.code]).toEqual([true, "error"]);
});
