import { expect, test } from "vitest";
import { defineGame, entity, t } from "wildwire";
import { abilitySystem, predictAbilities, serveAbilities } from "wildwire/abilities";
import { simulate } from "wildwire/testing";
import { walk } from "../templates/common/src/shared/movement.ts";

const CONE = { shape: "cone", rangeMetres: 2, angleRadians: 1 };

/** Two fighters in a 2D world, and one ability. */
function duel(run, options = { hitShapes: { body: { radius: 0.5 } } }) {
  const combat = abilitySystem();
  const Fighter = entity({ position: t.position2d(), yaw: t.angle(), ...combat.fields() }, options);
  const Ghost = entity({ position: t.position2d() });
  const Move = combat.ability({ run: (move) => run(move, { Ghost }) });
  const net = simulate(defineGame({ entities: { Ghost } }, combat.define({ Fighter, Move })));
  const world = serveAbilities(net.server, combat);
  const [fighter, rival] = [0, -1].map((y) => net.server.spawn(Fighter, { position: { x: 0, y } }));
  function act() {
    net.step(2);
    world.of(fighter).activate(Move, {});
    net.run(1);
  }
  return { combat, net, world, fighter, rival, act };
}

test.each([
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
])("a new project's player who walks along %d, %d strikes that way", (x, y) => {
  const struck = [];
  const { fighter, rival, act } = duel(function* (move) {
    for (const hit of (yield* move.target(CONE)).hits) struck.push(hit.entity);
  });
  walk(fighter, { x, y }, 0.01);
  rival.position = { x: 1.5 * x, y: 1.5 * y };
  act();
  expect(struck).toEqual([rival]);
});

test("a trace that could never hit anything asks for hit shapes", () => {
  expect(duel((move) => move.target(CONE), {}).act).toThrow(/Move: its trace can hit nothing.*hitShapes/);
  expect(duel((move, { Ghost }) => move.target({ ...CONE, only: [Ghost] })).act).toThrow("can hit nothing");
  expect(duel((move) => move.target({ ...CONE, maxTargets: 0 }), {}).act).not.toThrow();
});

test("a wait without yield* is reported, and one that is waited for later is not", () => {
  const forgetful = duel(function* (move) {
    move.wait(0.2);
    yield* move.target(CONE);
  });
  expect(forgetful.act).toThrow("Move: a wait() or until() did nothing; put yield* before it");
  const patient = duel(function* (move) {
    const recovery = move.wait(0.2);
    yield* move.target(CONE);
    yield* recovery;
  });
  expect(patient.act).not.toThrow();
});

test("a rule that returns a boolean is told what to return", () => {
  const { world, act } = duel((move) => move.target(CONE));
  world.addRule(() => true);
  expect(act).toThrow("addRule: return a reason to refuse the hit or undefined to allow it, not true");
});

test("a client's abilities are made once", () => {
  const { net, combat } = duel(() => {});
  const client = net.join();
  predictAbilities(client, combat);
  expect(() => predictAbilities(client, combat)).toThrow("Call predictAbilities once");
});
