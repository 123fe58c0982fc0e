import { control, defineGame, entity, predicted, t } from "wildwire";
import { abilitySystem, type Checks } from "wildwire/abilities";

export const WIND_UP_SECONDS = 0.3;
export const SWORD_METRES = 3;

/** A sword with a wind-up and a rifle without, for fighters who face the way that they aim. */
export function fightingGame(checks?: Checks) {
  const combat = abilitySystem({
    attributes: { health: { initial: 1e9, min: 0, fatal: true }, mana: { initial: 1e9, condition: "ownerOnly" } },
    tags: ["State.Attacking", "State.Blessed"],
    origin: { x: 0, y: 1.4, z: 0 },
    checks,
  });
  const Fighter = entity(
    { position: t.position(), yaw: t.angle(), ...combat.fields() },
    { hitShapes: { body: { radius: 0.3, from: { x: 0, y: 0.3, z: 0 }, to: { x: 0, y: 1.5, z: 0 } } } },
  );
  const Walk = control(Fighter, {
    input: { x: t.int({ min: -1, max: 1 }), yaw: t.angle() },
    predicts: ["position", "yaw"],
  });
  const Spark = combat.cue();
  const Damage = combat.effect({ add: { health: -1 }, cue: Spark });
  const Blessing = combat.effect({ seconds: 3600, add: { mana: 5 }, tags: ["State.Blessed"] });
  const Sword = combat.ability({
    cooldownSeconds: 0.5,
    tags: ["State.Attacking"],
    *run(sword) {
      yield* sword.wait(WIND_UP_SECONDS);
      const { hits } = yield* sword.target({ shape: "cone", rangeMetres: SWORD_METRES, angleRadians: 2 });
      for (const hit of hits) sword.apply(Damage, hit);
    },
  });
  const Rifle = combat.ability({
    cooldownSeconds: 0.2,
    cost: { mana: 1 },
    *run(rifle) {
      for (const hit of (yield* rifle.target({ shape: "ray", rangeMetres: 60 })).hits) rifle.apply(Damage, hit);
    },
  });
  const named = { Fighter, Spark, Damage, Blessing, Sword, Rifle };
  return { ...named, combat, Walk, game: defineGame(combat.define(named), predicted({ Walk })) };
}
