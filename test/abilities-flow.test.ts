import { describe, expect, test } from "vitest";
import { connectLocal, createServer, defineGame } from "wildwire";
import { predictAbilities, serveAbilities } from "wildwire/abilities";
import { createRecorder, openPlayback } from "wildwire/recording";
import { at, duel, rules, tamper } from "./support/duel.ts";

/** A combo of three steps, each of which activates a hit check whose hits trigger a further ability. */
function flow(options) {
  const base = rules();
  const { combat } = base;
  const [Hurt, Struck, Spark, Glow] = [combat.event(), combat.event(), combat.cue(), combat.cue()];
  const Wound = combat.effect({ add: { health: ({ level }) => -10 * level }, cue: Spark, raises: Hurt });
  const Fury = combat.effect({ seconds: 5, maxStacks: 9, add: { power: 1 }, cue: Glow });
  const Slash = combat.timeline({ seconds: 0.5, marks: { hit: 0.2 } });
  const parts = [];
  const Strike = combat.ability({
    *run(strike) {
      const { hits } = yield* strike.target({ shape: "sweep", rangeMetres: 2, radiusMetres: 0.5, raises: Struck });
      for (const hit of hits) strike.apply(Wound, hit);
      parts.push("body");
      strike.onServer(() => parts.push("authority"));
      strike.onClient(() => parts.push("local"));
    },
  });
  const Combo = combat.ability({
    tags: ["State.Attacking"],
    *run(combo) {
      for (const level of [1, 2, 3]) {
        const slash = combo.play(Slash);
        yield* slash.until("hit");
        combo.activate(Strike, { level });
        yield* slash.until("end");
        if (!(yield* combo.input({ seconds: 0.1 }))) return;
      }
    },
  });
  const Rage = combat.ability({ trigger: Struck, run: (rage) => rage.apply(Fury) });
  const definitions = { Hurt, Struck, Spark, Glow, Wound, Fury, Slash, Strike, Combo, Rage };
  if (options === undefined) return { ...base, ...definitions, definitions, parts };
  const scene = duel(base, definitions, { grants: [Combo, Rage], ...options });
  const wolf = scene.spawn(at(0, -1.5));
  const [hurts, sparks] = [[], []];
  scene.world.onEvent(Hurt, (victim, { instigator, magnitude, point }) =>
    hurts.push([victim.id, instigator.id, magnitude, Math.round(point.z)]),
  );
  scene.abilities.onCue(Spark, ({ magnitude }) => sparks.push(magnitude));
  scene.frames(1);
  const pressThrice = (actor) => {
    for (let press = 0; press < 3; press++) {
      actor.activate(Combo);
      scene.frames(0.4);
    }
    scene.frames(2);
  };
  return { ...base, ...scene, ...definitions, wolf, hurts, sparks, parts, pressThrice };
}

const count = (list, item) => list.filter((each) => each === item).length;

describe("the combo, its hit check and what that triggers", () => {
  test.each([{}, { loss: 0.1, jitterMs: 40 }, { ordered: true, loss: 0.05 }, { roundTripMs: 0 }])(
    "on a dedicated server, each step lands once with its level (%o)",
    (network) => {
      const { me, hero, wolf, hurts, sparks, parts, refusals, pressThrice, join, Spark, Fury } = flow(network);
      const heard = [];
      join(at(5, 5)).abilities.onCue(Spark, ({ magnitude }) => heard.push(magnitude));
      pressThrice(me);
      expect(refusals).toEqual([]);
      expect(wolf.attribute("health")).toBe(40);
      expect(hurts).toEqual([10, 20, 30].map((damage) => [wolf.id, hero.id, damage, -1]));
      expect([sparks, heard]).toEqual([
        [10, 20, 30],
        [10, 20, 30],
      ]);
      expect([me.stacksOf(Fury), hero.stacksOf(Fury), me.attribute("power")]).toEqual([3, 3, 13]);
      expect([count(parts, "authority"), count(parts, "local")]).toEqual([3, 3]);
      expect([me.has("State.Attacking"), hero.has("State.Attacking")]).toEqual([false, false]);
    },
  );

  test("a listen server's player runs the ability once, with both parts, and sends nothing", () => {
    const { client, me, hero, wolf, sparks, parts, pressThrice, abilities, Struck, Fury } = flow({
      host: true,
      roundTripMs: 0,
    });
    const [commands, struck] = [[], []];
    client.send = (command) => commands.push(command);
    abilities.onEvent(Struck, (actor, { target }) => struck.push([actor, target.id]));
    pressThrice(me);
    expect(parts).toEqual([1, 2, 3].flatMap(() => ["body", "authority", "local"]));
    expect([wolf.attribute("health"), me.stacksOf(Fury), hero.stacksOf(Fury)]).toEqual([40, 3, 3]);
    expect(sparks).toEqual([10, 20, 30]);
    expect(struck).toEqual([1, 2, 3].map(() => [me, wolf.id]));
    expect(commands).toEqual([]);
  });

  test("connectLocal makes a listen server's player without being asked", async () => {
    const { combat, Fighter, definitions, Combo } = flow(undefined);
    const server = createServer(defineGame(combat.define({ Fighter, ...definitions })));
    const world = serveAbilities(server, combat);
    server.onJoin((peer) => world.of(server.spawn(Fighter, {}, { owner: peer })).grant(Combo));
    const client = await connectLocal(server);
    const me = predictAbilities(client, combat).own;
    me.activate(Combo);
    expect(world.of(me).isRunning(Combo)).toBe(true);
    client.close();
    server.close();
  });

  test("an AI runs the very same abilities on the server alone", () => {
    const { me, hero, wolf, hurts, sparks, parts, pressThrice, Combo } = flow({});
    wolf.entity.yaw = Math.PI;
    wolf.grant(Combo);
    pressThrice(wolf);
    expect([hero.attribute("health"), me.attribute("health")]).toEqual([40, 40]);
    expect(hurts.map(([victim, attacker]) => [victim, attacker])).toEqual([1, 2, 3].map(() => [hero.id, wolf.id]));
    expect(sparks).toEqual([10, 20, 30]);
    expect(parts).toEqual([1, 2, 3].flatMap(() => ["body", "authority"]));
  });

  test("the attacker's own trace triggers the further ability at once, and a refusal rolls that back", () => {
    const { me, hero, wolf, world, abilities, frames, refusals, Combo, Fury, Glow, Struck } = flow({});
    const log = [];
    world.addRule(() => "truce");
    const note = (name) => () => {
      log.push(name);
      return () => log.push(`no ${name}`);
    };
    abilities.onEvent(Struck, note("hit"));
    abilities.onCue(Glow, note("glow"));
    me.activate(Combo);
    frames(0.22);
    expect([me.stacksOf(Fury), log]).toEqual([1, ["hit", "glow"]]);
    frames(1);
    expect([me.stacksOf(Fury), hero.stacksOf(Fury), wolf.attribute("health")]).toEqual([0, 0, 100]);
    expect([log, refusals]).toEqual([["hit", "glow", "no glow", "no hit"], ["truce"]]);
  });

  test("a client cannot start the hit check itself, and so cannot choose its level", () => {
    const { client, me, wolf, frames, refusals, Combo, Strike } = flow({});
    tamper(client, (order) => (order.verb === "activate" ? { ...order, ability: Strike.name } : order));
    me.activate(Combo);
    frames(2);
    expect([wolf.attribute("health"), refusals[0]]).toEqual([100, "not-granted"]);
  });

  test("a recording of the attacker shows its timeline and its cues", () => {
    const recorder = createRecorder();
    const { game, combat, hero, me, pressThrice, Spark } = flow({ recorder });
    pressThrice(me);
    const playback = openPlayback(game, recorder.save(), { paused: true });
    const abilities = predictAbilities(playback.client, combat);
    const sparks = [];
    let playedFrames = 0;
    abilities.onCue(Spark, ({ magnitude }) => sparks.push(magnitude));
    for (let frame = 0; frame < 400; frame++) {
      playback.step(1 / 60);
      playback.client.frame();
      if (abilities.find(hero)?.playing) playedFrames++;
    }
    expect(sparks).toEqual([10, 20, 30]);
    expect(playedFrames).toBeGreaterThan(80);
  });

  test("a combo stops after the step that no press follows, and others see its timeline", () => {
    const { me, hero, wolf, frames, join, Combo, Slash } = flow({});
    const seen = join(at(5, 5)).abilities.of(hero);
    const shown = [];
    me.activate(Combo);
    expect(me.playing.timeline).toBe(Slash);
    frames(2, () => seen.playing && shown.push(seen.playing.seconds));
    expect(wolf.attribute("health")).toBe(90);
    expect(shown).toEqual(shown.toSorted((a, b) => a - b));
    expect(shown[0]).toBeLessThan(0.1);
    expect(shown.at(-1)).toBeGreaterThan(0.4);
    expect([me.playing, seen.playing]).toEqual([undefined, undefined]);
  });
});
