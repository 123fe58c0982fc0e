import fc from "fast-check";
import { expect, test } from "vitest";
import { defineGame, entity, Random, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { LINKS } from "./support/links.ts";

const fields = {
  position: t.position({ precision: 1 / 64 }),
  hits: t.int(),
  stamp: t.float({ min: 0, max: 2000, precision: 1 }),
};
const Steady = entity(fields, { updatesPerSecond: 10 });
const Uneven = entity(fields, { updatesPerSecond: 7 });
const Graded = entity(fields, {
  slowerWithDistance: [
    { beyond: 20, updatesPerSecond: 15 },
    { beyond: 40, updatesPerSecond: 2 },
  ],
});
const Quick = entity(fields);
const game = defineGame({ entities: { Steady, Uneven, Graded, Quick } });

const stateOf = ({ position: { x, y, z }, hits }) => [x, y, z, hits].join();

/** Movers that stop and start. Each stamps its changes, so that what a client holds can be looked up. */
function herd(server, random, definitions) {
  const step = () => Math.round(random.between(-16, 16)) / 64;
  const movers = definitions.map((definition) => {
    const position = { x: Math.round(random.between(-50, 50)), y: 0, z: Math.round(random.between(-50, 50)) };
    const mover = server.spawn(definition, { position });
    return { mover, states: [stateOf(mover)], x: step(), z: step(), isMoving: true };
  });
  const stop = server.onTick(() => {
    for (const one of movers) {
      if (random.chance(0.01)) Object.assign(one, { x: step(), z: step(), isMoving: random.chance(0.8) });
      if (!one.isMoving) continue;
      one.mover.position.x += one.x + Math.round(random.between(-1, 1)) / 64;
      one.mover.position.z += one.z;
      if (random.chance(0.05)) one.mover.hits++;
      one.mover.stamp = one.states.push(stateOf(one.mover)) - 1;
    }
  });
  return { movers, stop };
}

test.each(LINKS)("whatever their rates, a client only ever holds states that entities have had, on %s", (_, link) => {
  const mishaps = fc.array(fc.constantFrom("none", "blackout", "short budget", "jump", "dormant", "own rate"), {
    minLength: 4,
    maxLength: 4,
  });
  const property = fc.property(fc.nat(), mishaps, (seed, script) => {
    const net = simulate(game, { ...link, seed });
    const random = new Random(seed);
    const client = net.join({ at: [0, 0, 0] });
    const definitions = [Steady, Uneven, Graded, Graded, Quick].flatMap((definition) => Array(20).fill(definition));
    const { movers, stop } = herd(net.server, random, definitions);
    const run = (ticks) => {
      for (let tick = 0; tick < ticks; tick++) {
        net.step();
        const held = (one) => client.get(one.mover.id);
        const wrong = movers.filter((one) => held(one) && stateOf(held(one)) !== one.states[held(one).stamp]);
        expect(wrong.map(({ mover }) => mover.id)).toEqual([]);
      }
    };
    run(90);
    const peer = net.peerOf(client);
    for (const mishap of script) {
      const some = movers.filter(() => random.chance(0.2)).map(({ mover }) => mover);
      if (mishap === "blackout") net.setConditions({ loss: 1 });
      if (mishap === "short budget") peer.budgetBytesPerSecond = 2000;
      if (mishap === "jump") peer.viewTarget = some[0];
      if (mishap === "dormant") for (const mover of some) mover.net.dormancy = "dormant";
      if (mishap === "own rate") for (const mover of some) mover.net.updatesPerSecond = 4;
      run(random.between(1, 50));
      net.setConditions({ loss: 0, ...link });
      peer.budgetBytesPerSecond = undefined;
      if (mishap === "dormant") for (const mover of some) mover.net.dormancy = "awake";
      run(40);
    }
    stop();
    net.heal();
    net.settle();
    const inView = movers.filter(({ mover }) => net.server.explain(peer, mover).relevant);
    expect(inView.length).toBeGreaterThan(20);
    for (const { mover } of inView) expect(stateOf(client.get(mover.id))).toBe(stateOf(mover));
  });
  fc.assert(property, { seed: 1, numRuns: 8 });
});

test.each([true, false])(
  "a crowd at a third of the rate takes under two thirds of the bytes (ordered: %s)",
  (ordered) => {
    const bytesOf = (definition) => {
      const net = simulate(game, { ordered });
      const client = net.join({ at: [0, 0, 0] });
      herd(net.server, new Random(1), Array(320).fill(definition));
      net.run(2);
      const { toClient } = net.record(client);
      net.run(2);
      return toClient.reduce((sum, packet) => sum + packet.length, 0);
    };
    expect(bytesOf(Steady) / bytesOf(Quick)).toBeLessThan(2 / 3);
  },
);
