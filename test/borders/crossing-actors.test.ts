import { expect, test } from "vitest";
import { defineGame, zoned } from "wildwire";
import { predictAbilities, serveAbilities } from "wildwire/abilities";
import { simulateCluster } from "wildwire/cluster";
import { rules } from "../support/duel.ts";
import { at, map } from "./kits.ts";

const { combat, Fighter } = rules();
const Graze = combat.effect({ add: { health: -0.25 } });
const Shoot = combat.ability({
  cooldownSeconds: 0.2,
  *run(shot) {
    for (const hit of (yield* shot.target({ shape: "ray", rangeMetres: 40 })).hits) shot.apply(Graze, hit);
  },
});
const game = defineGame(combat.define({ Fighter, Graze, Shoot }), zoned());
const TARGET = at(1, 0, -20);

test.each([1, 3, 5])("each shot of a player who keeps crossing a border lands once (seed %i)", async (seed) => {
  const refusals: string[] = [];
  const cluster = await simulateCluster(game, {
    map,
    seed,
    server: { logger: { info() {}, warn() {}, error() {} } },
    clients: { roundTripMs: 40 * seed, jitterMs: 10 },
    bus: { roundTripMs: 4, loss: 0.05 },
    setUp(server) {
      const abilities = serveAbilities(server, combat);
      abilities.onRefusal(({ reason }) => refusals.push(reason));
      if (server.owns(TARGET)) server.spawn(Fighter, { position: TARGET });
      server.onJoin((peer) => {
        peer.viewTarget = server.spawn(Fighter, { position: at(-8, 0, 0) }, { owner: peer });
        abilities.of(peer.viewTarget).grant(Shoot);
      });
      server.onTick(() => {
        for (const { viewTarget } of server.peers)
          if (viewTarget?.is(Fighter)) viewTarget.position.x = -8 * Math.cos(server.time / 2);
      });
    },
  });
  const client = cluster.join();
  const abilities = predictAbilities(client, combat, { aim: () => ({ point: TARGET }) });
  let [shots, crossings] = [0, 0];
  client.onCross(() => crossings++);
  for (let tick = 0; tick < 900; tick++) {
    cluster.step();
    if (client.connected) client.frame();
    if (tick > 60 && tick < 840 && abilities.own?.activate(Shoot) === "started") shots++;
  }
  const [target] = client.query(Fighter).filter((fighter) => fighter !== client.viewTarget);
  expect([crossings >= 4, shots > 100, refusals]).toEqual([true, true, []]);
  expect(abilities.of(target).attribute("health")).toBe(100 - shots / 4);
});
