// Actors on a server: their effects, their traces, and what many definitions cost.

import assert from "node:assert/strict";
import { createServer, defineGame, entity, type Random, t } from "wildwire";
import { abilitySystem, serveAbilities } from "wildwire/abilities";
import type { Cases } from "../case.ts";

const FULL = 1e9;
const ROUND = 200;

function battle(random: Random, { actors = ROUND, metres = 1000, attributes = 2, types = 1 }) {
  const more = Object.fromEntries(Array.from({ length: attributes - 1 }, (_, i) => [`stat${i}`, { initial: 10 }]));
  const combat = abilitySystem<string, "Buff" | "Busy">({
    attributes: { health: { initial: FULL, min: 0, fatal: true }, ...more },
    tags: ["Buff", "Busy"],
  });
  const kinds = Array.from({ length: types }, () =>
    entity({ position: t.position(), ...combat.fields() }, { hitShapes: { body: { radius: 0.5 } } }),
  );
  const Spark = combat.cue();
  const Damage = combat.effect({ add: { health: -1 }, cue: Spark });
  const Aura = combat.effect({ seconds: Infinity, add: { stat0: 1 }, tags: ["Buff"] });
  const Haste = combat.effect({ seconds: 5, multiply: { stat0: 2 } });
  const Blast = combat.ability({
    tags: ["Busy"],
    *run(blast) {
      for (const hit of (yield* blast.target({ shape: "sphere", radiusMetres: 3, maxTargets: 4 })).hits)
        blast.apply(Damage, hit);
    },
  });
  const named = Object.fromEntries(kinds.map((kind, i) => [`Kind${i}`, kind]));
  const server = createServer(defineGame(combat.define({ ...named, Spark, Damage, Aura, Haste, Blast })));
  const world = serveAbilities(server, combat);
  const spawn = (_: unknown, i: number) =>
    world.of(
      server.spawn(kinds[i % types], {
        position: { x: random.between(0, metres), y: 0, z: random.between(0, metres) },
      }),
    );
  const all = Array.from({ length: actors }, spawn);
  let [done, turn] = [0, 0];
  /** One tick, in which the next few actors act. */
  const round = (act: (actor: (typeof all)[number]) => unknown) => (): number => {
    for (let i = 0; i < ROUND; i++) act(all[turn++ % actors]);
    server.step();
    done += ROUND;
    return ROUND;
  };
  const damage = (): number => all.reduce((sum, actor) => sum + FULL - actor.attribute("health"), 0);
  return { all, round, Damage, Aura, Haste, Blast, damageEach: () => damage() / done };
}

export const cases: Cases = {
  instantEffects: {
    unit: "instant effect with a cue",
    size: [8, "attributes"],
    start(attributes, random) {
      const { round, Damage, damageEach } = battle(random, { attributes });
      return { run: round((actor) => actor.apply(Damage)), check: () => assert.equal(damageEach(), 1) };
    },
  },
  lastingEffects: {
    unit: "lasting effect applied and removed",
    size: [6, "others on the actor"],
    start(others, random) {
      const { all, round, Aura, Haste } = battle(random, {});
      for (const actor of all) for (let i = 0; i < others; i++) actor.apply(Aura);
      return {
        run: round((actor) => {
          actor.apply(Haste);
          assert.equal(actor.attribute("stat0"), 2 * (10 + others));
          actor.remove(Haste);
        }),
        check: () => assert.equal(all[0].attribute("stat0"), 10 + others),
      };
    },
  },
  blasts: {
    unit: "blast at four targets",
    size: [5, "types among 2,000 actors"],
    start(types, random) {
      const { round, Blast, damageEach } = battle(random, { actors: 2000, metres: 70, types });
      return { run: round((actor) => actor.activate(Blast, {})), check: () => assert.ok(damageEach() > 3.8) };
    },
  },
};
