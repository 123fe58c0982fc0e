import { expect, test } from "vitest";
import { defineGame } from "wildwire";
import { predictAbilities, serveAbilities } from "wildwire/abilities";
import { rules } from "../support/duel.ts";
import { at, twoZones } from "./kits.ts";
import { ROUGH } from "./plains.ts";

const { combat, Fighter } = rules();
const Hurt = combat.event();
const Spark = combat.cue();
const Wound = combat.effect({
  add: { health: ({ instigator }) => -instigator.attribute("luck") },
  cue: Spark,
  raises: Hurt,
});
const Poison = combat.effect({ seconds: 4, periodSeconds: 0.2, add: { health: -1 }, tags: ["Effect.Poison"] });
const Shoot = combat.ability({
  cooldownSeconds: 3,
  *run(a) {
    for (const hit of (yield* a.target({ shape: "ray", rangeMetres: 30 })).hits) a.apply(Wound, hit);
  },
});
const game = defineGame(combat.define({ Fighter, Hurt, Spark, Wound, Poison, Shoot }));

/** A player 5 m west of the border, and a monster 5 m east of it with a player behind. */
function border(options: Parameters<typeof twoZones>[1] = {}) {
  const zones = twoZones(game, options);
  const { west, east, join, play } = zones;
  const [westward, eastward] = [west, east].map((server) => serveAbilities(server, combat));
  // So that the two servers' ids differ.
  east.spawn(Fighter, { position: at(900, 0, 0) });
  const monster = eastward.of(east.spawn(Fighter, { position: at(5, 0, 0) }));
  west.onJoin((peer) => {
    peer.viewTarget = west.spawn(Fighter, { position: at(-5, 0, 0), yaw: -Math.PI / 2 }, { owner: peer });
    westward.of(peer.viewTarget).grant(Shoot);
  });
  const [shooter, bystander] = [join("west"), join("east", [9, 0, 0])].map((client) =>
    predictAbilities(client, combat),
  );
  play(2);
  return { ...zones, westward, eastward, monster, shooter, bystander };
}

test("a shot across a border is checked where the shooter is, and lands once where its target is", () => {
  const { play, westward, eastward, monster, shooter, bystander } = border({ bus: ROUGH });
  const log: string[] = [];
  for (const [name, side] of Object.entries({ west: westward, east: eastward })) {
    side.addRule(() => void log.push(`${name} checks`));
    side.onEvent(Hurt, (_, { instigator }) => log.push(`${name} hurts, for x = ${instigator?.centre?.x}`));
    side.onAttribute("health", (_, health) => log.push(`${name} has ${health}`));
  }
  const sparks = [shooter, bystander].map((side) => {
    const seen: unknown[] = [];
    side.onCue(Spark, ({ instigator, target }) => void seen.push([instigator?.centre?.x, target?.centre?.x]));
    return seen;
  });
  shooter.own?.activate(Shoot);
  play(2);
  expect(log).toEqual(["west checks", "east hurts, for x = -5", "east has 93"]);
  expect(monster.attribute("health")).toBe(93);
  expect(sparks).toEqual([[[-5, 5]], [[-5, 5]]]);
});

test("the shooter's zone refuses a hit on one who is dead in the next", () => {
  const { play, westward, monster, shooter } = border({ clients: { roundTripMs: 400 } });
  const refusals: string[] = [];
  westward.onRefusal(({ reason }) => refusals.push(reason));
  monster.setBase("health", 0);
  shooter.own?.activate(Shoot);
  play(1);
  expect(refusals).toEqual(["dead"]);
});

test("a monster hits a player across a border", () => {
  const { play, monster, shooter } = border();
  monster.activate(Shoot, { point: at(-5, 0, 0) });
  play(1);
  expect(shooter.own?.attribute("health")).toBe(93);
});

test("an actor's copy can be read and given effects, but not changed", () => {
  const { net, play, westward, monster } = border();
  const copy = westward.of(net.find("west", monster.entity) as never);
  expect(() => copy.setBase("health", 1)).toThrow("read-only copy");
  copy.apply(Poison);
  play(1);
  expect([copy.has("Effect.Poison"), monster.has("Effect.Poison")]).toEqual([true, true]);
  play(4);
  expect([copy.attribute("health"), monster.attribute("health")]).toEqual([80, 80]);
});

test.each([0, 0.1, 0.5])(
  "effects and cooldowns carry on through handoffs of %f s, with no period lost or doubled",
  (flight) => {
    const { net, play, west, east, westward, eastward, monster } = border();
    monster.apply(Poison);
    monster.activate(Shoot, { point: at(5, 0, 9) });
    const readyAt = east.time + monster.cooldownSeconds(Shoot);
    play(0.6);
    net.move(monster.entity, "west", flight);
    play(1);
    const moved = westward.of(west.query(Fighter, { near: at(5, 0, 0), radius: 1 })[0]);
    expect(west.time + moved.cooldownSeconds(Shoot)).toBeCloseTo(readyAt);
    expect(moved.activate(Shoot, {})).toBe("cooldown");
    net.move(moved.entity, "east", flight);
    play(4);
    expect(eastward.of(monster.entity)).toBe(monster);
    expect([monster.attribute("health"), moved.attribute("health")]).toEqual([80, 80]);
  },
);
