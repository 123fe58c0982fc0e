import assert from "node:assert/strict";
import { defineGame, entity, place, type Random, type Server, t, tileGrid, zoned } from "wildwire";
import { type ClusterSimulation, simulateCluster, splitWorld } from "wildwire/cluster";
import type { Cases } from "../case.ts";

const Player = entity({ position: t.position() });
const Rock = entity({ position: t.position(), mass: t.int() });
const Sheep = entity({ position: t.position(), wool: t.int() }, { persistent: true });
const map = splitWorld(tileGrid(), 2, 1);
const [WEST, EAST] = map.names;
const game = defineGame({ entities: { Player, Sheep } }, zoned());

const at = (x: number, z = 0): { x: number; y: number; z: number } => ({ x, y: 0, z });

function setUp(server: Server): void {
  server.onJoin((peer) => {
    peer.viewTarget = server.spawn(Player, { position: at(-10) }, { owner: peer });
  });
}

function stepUntil(cluster: ClusterSimulation, isMet: () => boolean): void {
  for (let left = 300; !isMet(); cluster.step()) assert.ok(left-- > 0, "it did not happen within 10 s");
}

function flock(cluster: ClusterSimulation, size: number, random: Random): void {
  for (let i = 0; i < size; i++) cluster.server(WEST).spawn(Sheep, { position: at(-10, random.between(-500, 500)) });
  cluster.run(2);
}

/** Each round includes both zones' ticks, the simulated network, and any clients. */
export const cases: Cases = {
  crossingInLevel: {
    unit: "crossing",
    size: [2000, "entities of the level"],
    async start(size, random) {
      const rocks = Array.from({ length: size }, () => ({
        position: at(random.between(-4000, 4000), random.between(500, 4000)),
      }));
      const rocky = defineGame({ entities: { Player, Rock }, level: [place(Rock, rocks)] }, zoned());
      const cluster = await simulateCluster(rocky, { map, setUp });
      const client = cluster.join();
      let crossings = 0;
      client.onCross(() => crossings++);
      cluster.run(2);
      return {
        run() {
          const before = crossings;
          const player = cluster.peerOf(client).viewTarget;
          if (player?.is(Player)) player.position.x *= -1;
          stepUntil(cluster, () => crossings > before);
          return 1;
        },
        check: () => assert.equal(client.count(Rock), size),
      };
    },
  },
  crowdCrossing: {
    unit: "crossing",
    size: [10, "players at once, out of each other's sight"],
    async start(size) {
      const cluster = await simulateCluster(game, { map, setUp, server: { maxClients: 1000 } });
      const clients = Array.from({ length: size }, () => cluster.join());
      let [crossings, x] = [0, -10];
      for (const client of clients) client.onCross(() => crossings++);
      cluster.run(1);
      return {
        run() {
          const wanted = crossings + size;
          x *= -1;
          for (const [i, client] of clients.entries())
            Object.assign(cluster.peerOf(client).viewTarget ?? {}, { position: at(x, 190 * i - 9500) });
          stepUntil(cluster, () => crossings === wanted);
          return size;
        },
        check: () => assert.equal(cluster.server(x > 0 ? EAST : WEST).count(Player), size),
      };
    },
  },
  stampede: {
    unit: "handoff",
    size: [200, "saved entities at once"],
    async start(size, random) {
      const cluster = await simulateCluster(game, { map, setUp });
      let [from, to] = [cluster.server(WEST), cluster.server(EAST)];
      flock(cluster, size, random);
      return {
        run() {
          for (const sheep of from.query(Sheep)) sheep.position.x *= -1;
          stepUntil(cluster, () => to.count(Sheep) === size);
          [from, to] = [to, from];
          return size;
        },
        check: () => assert.deepEqual([from.count(Sheep), to.count(Sheep)], [size, 0]),
      };
    },
  },
  errandsAcross: {
    unit: "errand",
    size: [200, "in one tick"],
    async start(size, random) {
      const shears = new Map<string | undefined, (sheep: never) => void>();
      let [sent, done] = [0, 0];
      const cluster = await simulateCluster(game, {
        map,
        setUp: (server) =>
          shears.set(
            server.zone,
            server.errand("Shear", {}, () => done++),
          ),
      });
      flock(cluster, size, random);
      const copies = cluster.server(EAST).query(Sheep, { copies: true });
      return {
        run() {
          for (const sheep of copies) shears.get(EAST)?.(sheep as never);
          sent += size;
          stepUntil(cluster, () => done === sent);
          return size;
        },
        check: () => assert.equal(done, sent),
      };
    },
  },
};
