// Who sees what, and motion that the replication benchmark does not have. Timed: the writes and the server's tick.

import assert from "node:assert/strict";
import { createServer, defineGame, type Entity, type EntityOptions, entity, type Random, t } from "wildwire";
import type { Case, Cases } from "../case.ts";
import { Meadow } from "../meadow.ts";
import { Stage } from "../stage.ts";

const fields = () => ({ position: t.position(), health: t.int({ min: 0, max: 1000 }) });

function meadowOf(size: number, random: Random, options: EntityOptions = {}) {
  const Thing = entity(fields(), options);
  const server = createServer(defineGame({ entities: { Thing } }));
  return { Thing, server, meadow: new Meadow(server, size, random, (position) => server.spawn(Thing, { position })) };
}

/** Distances are reviewed every 15 ticks. */
const inMeadow = (unit: string, start: Case["start"], period = 15): Case => ({
  unit,
  size: [500, "entities and a client for every 50"],
  period,
  start,
});

/** Every client sees every mover, so the work is in pairs. */
function crowd(options: EntityOptions, hasRule = false): Case {
  return {
    unit: "mover in a client's view, in a tick",
    size: [100, "movers, all seen by 40 clients"],
    period: 15,
    start(size, random) {
      const Thing = entity(fields(), options);
      const server = createServer(defineGame({ entities: { Thing } }));
      const meadow = new Meadow(server, size, random, (position) => server.spawn(Thing, { position }), 45);
      meadow.stage.connect(40 - server.peers.length);
      meadow.stage.settle();
      if (hasRule) {
        server.setPriorityRule((_peer, _entity, { base, secondsSinceSent }) => base * secondsSinceSent);
        for (const peer of server.peers) peer.budgetBytesPerSecond = 15 * size;
      }
      return meadow.trial(() => 40 * meadow.walk());
    },
  };
}

export const cases: Cases = {
  walkers: inMeadow("mover in a tick, to compare the others with", (size, random) => {
    const { meadow } = meadowOf(size, random);
    return meadow.trial(() => meadow.walk());
  }),

  erratic: inMeadow("mover in a tick, which darts, stops and starts", (size, random) => {
    const { meadow } = meadowOf(size, random);
    return meadow.trial(() => {
      for (const { position } of meadow.things) {
        if (random.chance(0.3)) continue;
        position.x += random.between(-1, 1);
        position.z += random.between(-1, 1);
      }
      return size;
    });
  }),

  amongIdle: inMeadow("mover in a tick, each spawned between nine idle entities", (size, random) => {
    const Thing = entity(fields());
    const server = createServer(defineGame({ entities: { Thing } }));
    const meadow = new Meadow(server, size, random, (position) => {
      for (let i = 0; i < 9; i++) server.spawn(Thing, { position: { ...position, y: i } });
      return server.spawn(Thing, { position });
    });
    return meadow.trial(() => meadow.walk());
  }),

  manyTypes: {
    unit: "mover in a tick",
    size: [20, "types among 2,000 movers"],
    period: 15,
    start(size, random) {
      const types = Array.from({ length: size }, () => entity(fields()));
      const server = createServer(
        defineGame({ entities: Object.fromEntries(types.map((type, i) => [`T${i}`, type])) }),
      );
      const meadow = new Meadow(server, 2000, random, (position) => server.spawn(random.pick(types), { position }));
      return meadow.trial(() => meadow.walk());
    },
  },

  fullRateCrowd: crowd({}),
  slowCrowd: crowd({ updatesPerSecond: 10 }),
  gradedCrowd: crowd({ slowerWithDistance: [{ beyond: 30, updatesPerSecond: 10 }] }),
  priorityRule: crowd({}, true),

  projectiles: inMeadow("projectile spawned, flown for ten ticks and despawned", (size, random) => {
    const { Thing, server, meadow } = meadowOf(size, random);
    const flights: Entity<typeof Thing>[][] = [];
    return meadow.trial(
      () => {
        for (const flight of flights) for (const { position } of flight) position.x += 1;
        const shoot = () =>
          server.spawn(Thing, { position: meadow.anywhere() }, { instigator: random.pick(meadow.things) });
        flights.push(Array.from({ length: size / 100 }, shoot));
        if (flights.length > 10) for (const spent of flights.shift() ?? []) server.despawn(spent);
        return size / 100;
      },
      undefined,
      () => assert.equal(server.count(Thing), size + size / 10),
    );
  }),

  attachments: inMeadow("mover in a tick, with two things attached", (size, random) => {
    const { Thing, server, meadow } = meadowOf(size, random);
    const loads = meadow.things.flatMap((parent) =>
      [1, 2].map((y) => {
        const load = server.spawn(Thing);
        load.net.attachTo(parent, { x: 0, y, z: 0 });
        return load;
      }),
    );
    return meadow.trial(
      () => meadow.walk(),
      undefined,
      () => {
        for (const [i, parent] of meadow.things.entries()) {
          assert.equal(loads[2 * i].position.x, parent.position.x);
          assert.equal(meadow.seen(loads[2 * i]) === undefined, meadow.seen(parent) === undefined);
        }
      },
    );
  }),

  relevancyRule: inMeadow(
    "idle entity in a tick, under a rule that only hides",
    (size, random) => {
      const { Thing, server, meadow } = meadowOf(size, random);
      for (const [i, thing] of meadow.things.entries()) thing.health = i % 4;
      server.setRelevancyRule(Thing, (_peer, { health }) => health !== 3, { onlyHides: true });
      return meadow.trial(
        () => size,
        ({ health }) => health !== 3,
      );
    },
    30,
  ),

  groups: inMeadow("change of a client's group, which has 20 entities", (size, random) => {
    const { Thing, server, meadow } = meadowOf(size, random);
    const groups = server.peers.map((peer) => server.createGroup().add(peer));
    const pings = groups.map((group) =>
      Array.from({ length: 20 }, () => server.spawn(Thing, {}, { group, relevancy: "group-only" })),
    );
    const chosen = groups.map((_, i) => i);
    return meadow.trial(
      () => {
        for (let i = 0; i < size / 500; i++) {
          const who = Math.floor(random.next() * chosen.length);
          groups[chosen[who]].delete(server.peers[who]);
          chosen[who] = Math.floor(random.next() * groups.length);
          groups[chosen[who]].add(server.peers[who]);
        }
        return size / 500;
      },
      undefined,
      () => {
        for (const [i, [ping]] of pings.entries()) assert.equal(meadow.seen(ping) !== undefined, i === chosen[0]);
      },
    );
  }),

  gates: inMeadow("mover in a tick, with a changing field for its owner and one for those near", (size, random) => {
    const Thing = entity({ position: t.position(), gold: t.int().ownerOnly(), mood: t.int().within(30) });
    const server = createServer(defineGame({ entities: { Thing } }));
    const meadow = new Meadow(server, size, random, (position) => server.spawn(Thing, { position }));
    for (const [i, peer] of server.peers.entries()) meadow.things[i].owner = peer;
    return meadow.trial(
      () => {
        for (let i = server.tick % 10; i < size; i += 10) meadow.things[i].mood = ++meadow.things[i].gold;
        return meadow.walk();
      },
      undefined,
      () => {
        const [own, other] = meadow.things;
        assert.deepEqual([meadow.seen(own)?.gold, meadow.seen(own)?.mood], [own.gold, own.mood]);
        assert.equal(meadow.seen(other)?.gold, undefined);
      },
    );
  }),

  dormancy: inMeadow("write to a dormant entity, of which every tenth is flushed", (size, random) => {
    const { server, meadow } = meadowOf(size, random);
    for (const thing of meadow.things) thing.net.dormancy = "dormant";
    const flushed = new Map<Entity, number>();
    return meadow.trial(
      () => {
        for (let i = server.tick % 10; i < size; i += 10) {
          const thing = meadow.things[i];
          thing.health = (thing.health + 1) % 1000;
          if (!random.chance(0.1)) continue;
          thing.net.flush();
          flushed.set(thing, thing.health);
        }
        return size / 10;
      },
      undefined,
      () => {
        for (const thing of meadow.things)
          if (meadow.seen(thing)) assert.equal(meadow.seen(thing)?.health, flushed.get(thing) ?? 0);
      },
    );
  }),

  massTeleport: {
    unit: "player teleported with all the others, until all have what they see",
    size: [20, "players"],
    start(size, random) {
      const { server, meadow } = meadowOf(50 * size, random);
      const teleport = (): void => {
        for (const thing of meadow.things.slice(0, size)) server.teleport(thing, meadow.anywhere());
      };
      const { check } = meadow.trial(() => 1);
      return {
        run() {
          teleport();
          meadow.stage.play(3);
          return size;
        },
        check,
      };
    },
  },

  massJoin: {
    unit: "player who joins with all the others and gets 200 entities",
    size: [20, "players"],
    start(size, random) {
      const Thing = entity(fields());
      const game = defineGame({ entities: { Thing } });
      let stage: Stage;
      return {
        prepare() {
          const server = createServer(game);
          const near = () => ({ position: { x: random.between(-50, 50), y: 0, z: random.between(-50, 50) } });
          for (let i = size; i < 200; i++) server.spawn(Thing, near());
          server.onJoin((peer) => {
            peer.viewTarget = server.spawn(Thing, near(), { owner: peer });
          });
          stage = new Stage(server);
        },
        run() {
          stage.connect(size);
          stage.play(4);
          return size;
        },
        check: () => assert.equal(stage.client.count(Thing), 200),
      };
    },
  },
};
