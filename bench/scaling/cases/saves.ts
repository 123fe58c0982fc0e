// Saves in memory, which leaves what a save costs the main thread: players who come and go, sets, and a load.

import assert from "node:assert/strict";
import { createServer, defineGame, entity, mirroredSet, struct, t } from "wildwire";
import { memorySave } from "wildwire/saves";
import { simulate } from "wildwire/testing";
import type { Cases } from "../case.ts";

const Stack = struct({ item: t.string({ maxLength: 16 }), amount: t.int() });
const Chest = entity({ position: t.position(), items: t.list(Stack), builder: t.ref() }, { persistent: true });
const Ledger = mirroredSet(t.int(), Stack, { persistent: true, subscribers: "chosen" });
const game = defineGame({ entities: { Chest }, mirroredSets: { Ledger } });
const items = Array.from({ length: 5 }, (_, amount) => ({ item: "wood", amount }));

export const cases: Cases = {
  savedBelongings: {
    unit: "entity put away and brought back",
    size: [50, "that a player owns"],
    start(size) {
      const server = createServer(game);
      memorySave().open(server);
      const net = simulate(server);
      let [joins, found] = [0, 0];
      server.onJoin((peer) => {
        found = server.ownedBy(peer, Chest).length;
        if (joins++ > 0) return;
        const builder = server.spawn(Chest, {}, { owner: peer });
        for (let i = 1; i < size; i++) server.spawn(Chest, { items, builder }, { owner: builder });
      });
      return {
        run() {
          const client = net.join({ account: "ann" });
          net.step(2);
          client.close();
          net.step(2);
          return size;
        },
        check: () => assert.equal(found, size),
      };
    },
  },
  savedEntries: {
    unit: "changed entry of a set, saved",
    size: [10_000, "entries"],
    start(size, random) {
      const server = createServer(game);
      const disk = memorySave();
      const save = disk.open(server);
      const ledger = server.mirroredSet(Ledger);
      for (let key = 0; key < size; key++) ledger.set(key, items[0]);
      let amount = 0;
      return {
        prepare: () => save.flush(),
        async run() {
          for (let i = 0; i < 500; i++)
            ledger.set(Math.floor(random.between(0, size)), { item: "gold", amount: ++amount });
          await save.flush();
          return 500;
        },
        check: () => assert.ok(disk.dump().includes(`amount\\":${amount},`)),
      };
    },
  },
  linkedLoad: {
    unit: "entity loaded, with a list and a reference",
    size: [500, "entities"],
    start(size, random) {
      const disk = memorySave();
      let server = createServer(game);
      disk.open(server);
      let builder = server.spawn(Chest);
      for (let i = 1; i < size; i++)
        builder = server.spawn(Chest, { position: { x: random.between(-999, 999), y: 0, z: 0 }, items, builder });
      server.step();
      return {
        prepare() {
          server.close();
          server = createServer(game);
        },
        run() {
          disk.open(server);
          return size;
        },
        check: () => assert.equal(server.query(Chest).filter((chest) => chest.builder).length, size - 1),
      };
    },
  },
};
