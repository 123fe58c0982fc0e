import { describe, expect, test } from "vitest";
import { createServer, createTiles, defineGame, entity, t, tileGrid } from "wildwire";
import { abilitySystem, serveAbilities } from "wildwire/abilities";
import { createPhysics } from "wildwire/physics";
import { at, duel, rules, tamper } from "./support/duel.ts";

/** A player with one ability, whose orders the test writes by hand. */
function cheat(options, network = {}) {
  const base = rules();
  const Move = base.combat.ability(options(base));
  const scene = duel(base, { Move }, { grants: [Move], ...network });
  const reasons = [];
  scene.world.onRefusal(({ reason }) => reasons.push(reason));
  let number = 0;
  const send = (order, ticks = 0) => {
    const dated = { number: ++number, actor: scene.hero.id, tick: scene.server.tick + ticks, ...order };
    scene.client.send(base.combat.messages.AbilityOrder, { order: dated });
    return number;
  };
  return { ...scene, Move, reasons, send, activate: (ticks) => send({ verb: "activate", ability: "Move" }, ticks) };
}

describe("a client that dates an action back", () => {
  const SLOW = { roundTripMs: 400 };
  const smite = ({ Damage }) => ({
    *run(move) {
      yield* move.wait(1.2);
      for (const hit of (yield* move.target({ shape: "cone", rangeMetres: 3, angleRadians: 2 })).hits)
        move.apply(Damage, hit);
    },
  });

  function hurry() {
    const scene = cheat(smite, SLOW);
    const wolf = scene.spawn(at(0, -2));
    scene.frames(2);
    const hits = [{ id: wolf.id, shape: 0, point: at(0, -1.5) }];
    const claim = { origin: at(0, 0), direction: at(0, -1), point: at(0, -3), shownTime: scene.client.shownTime, hits };
    scene.send({ verb: "yes", run: scene.activate(-36), wait: 0, claim });
    // Until both have come.
    scene.frames(0.25);
    return { ...scene, wolf };
  }

  test("still has to wait for most of its wind-up", () => {
    const { wolf, frames, reasons } = hurry();
    frames(0.6);
    expect(wolf.attribute("health")).toBe(100);
    frames(0.2);
    expect([wolf.attribute("health"), reasons]).toEqual([90, []]);
  });

  test("misses a target that dodges meanwhile", () => {
    const { wolf, frames } = hurry();
    frames(1.5, () => {
      wolf.entity.position.x += 0.2;
    });
    expect(wolf.attribute("health")).toBe(100);
  });

  test("also waits for what needs no further order", () => {
    const { hero, activate, frames } = cheat(
      ({ Damage }) => ({
        *run(move) {
          yield* move.wait(1.2);
          move.apply(Damage);
        },
      }),
      SLOW,
    );
    activate(-36);
    frames(0.85);
    expect(hero.attribute("health")).toBe(100);
    frames(0.2);
    expect(hero.attribute("health")).toBe(90);
  });
});

test.each([
  [0, -9, []],
  [0, -13, ["too-old"]],
  [1000, -28, []],
  [1000, -32, ["too-old"]],
  [0, 30, []],
  [0, 33, ["too-early"]],
])(
  "with a round trip of %d ms, an action dated %d ticks from its sending is refused for %j",
  (roundTripMs, ticks, refused) => {
    const { activate, frames, reasons, hero } = cheat(({ Damage }) => ({ run: (move) => move.apply(Damage) }), {
      roundTripMs,
    });
    frames(5);
    activate(ticks);
    frames(2);
    expect([reasons, hero.attribute("health")]).toEqual([refused, refused.length > 0 ? 100 : 90]);
  },
);

test("an actor has 32 activations at a time, and no more", () => {
  const { hero, Move } = cheat(() => ({ concurrent: true, policy: "server-only", run: (move) => move.wait(9) }));
  expect(Array.from({ length: 33 }, () => hero.activate(Move)).slice(31)).toEqual(["started", "busy"]);
});

test("an actor is granted 256 abilities, and no more", () => {
  const { combat, Fighter } = rules();
  const all = Array.from({ length: 257 }, () => combat.ability({ run() {} }));
  const server = createServer(
    defineGame(combat.define({ Fighter, ...Object.fromEntries(all.map((each, i) => [`A${i}`, each])) })),
  );
  const actor = serveAbilities(server, combat).of(server.spawn(Fighter));
  for (const ability of all.slice(0, 256)) actor.grant(ability);
  expect(() => actor.grant(all[256])).toThrow("the number of an actor's abilities");
});

test("an effect has 16 modifiers and 65,535 stacks, an amount is up to 2⁵³, and none is more", () => {
  const names = Array.from({ length: 17 }, (_, i) => `a${i}`);
  const combat = abilitySystem({ attributes: Object.fromEntries(names.map((name) => [name, { initial: 1 }])) });
  const adding = (count) => combat.effect({ add: Object.fromEntries(names.slice(0, count).map((name) => [name, 1])) });
  const stacking = (maxStacks) => combat.effect({ seconds: 1, maxStacks });
  expect(() => combat.define({ Wider: adding(17) })).toThrow("modifiers");
  expect(() => combat.define({ Higher: stacking(65_536) })).toThrow("maxStacks");
  const [Hero, Gift] = [entity(combat.fields()), combat.effect({ add: { a0: ({ magnitude }) => magnitude } })];
  const server = createServer(defineGame(combat.define({ Hero, Gift, Wide: adding(16), High: stacking(65_535) })));
  const hero = serveAbilities(server, combat).of(server.spawn(Hero));
  hero.apply(Gift, { magnitude: 2 ** 53 - 1 });
  expect(hero.attribute("a0")).toBe(2 ** 53 - 1);
  expect(() => hero.apply(Gift, { magnitude: 2 ** 53 })).toThrow("Gift: its amount of a0");
});

test("a trace hits 64 targets of a crowd, and cannot ask for more", () => {
  const blast = ({ Damage }) => ({
    *run(move) {
      for (const hit of (yield* move.target({ shape: "sphere", radiusMetres: 9, maxTargets: 63 + move.level })).hits)
        move.apply(Damage, hit);
    },
  });
  const { me, spawn, frames, Move } = cheat(blast);
  const crowd = Array.from({ length: 70 }, (_, i) => spawn(at(1 + i / 10, 0)));
  frames(1);
  me.activate(Move);
  frames(1);
  expect(crowd.map((each) => each.attribute("health") < 100)).toEqual(crowd.map((_, i) => i < 64));
  expect(() => crowd[0].activate(Move, { level: 2 })).toThrow("maxTargets");
});

test("an ability that never ends forgets its old targets, and each of its cues still plays once", () => {
  const base = rules();
  const Spark = base.combat.cue();
  const Aura = base.combat.ability({
    *run(aura) {
      for (;;) {
        aura.cue(Spark, { target: (yield* aura.target({ shape: "sphere", radiusMetres: 2 })).hits[0]?.actor });
        yield* aura.wait(0.1);
      }
    },
  });
  const { server, abilities, hero, me, spawn, frames } = duel(base, { Spark, Aura }, { grants: [Aura] });
  let [cues, traces] = [0, 0];
  abilities.onCue(Spark, () => cues++);
  abilities.onTrace(() => traces++);
  me.activate(Aura);
  for (let i = 0; i < 40; i++) {
    const wolf = spawn(at(1, 0));
    frames(0.7);
    wolf.entity.position.x = 3;
  }
  expect([cues, server.closed]).toEqual([traces, false]);
  expect(hero.runner.runs[0].counts?.size ?? 0).toBeLessThan(20);
});

test("dismissing a swing that has hit, and starting it again, hits no more often", () => {
  const { me, spawn, frames, Move } = cheat(({ Damage }) => ({
    *run(move) {
      const swing = move.aim({ shape: "sphere", radiusMetres: 2, seconds: 2, confirm: ({ hits }) => hits.length > 0 });
      for (let shot = yield* swing.next(); shot; shot = yield* swing.next()) move.apply(Damage, shot.hits[0]);
    },
  }));
  const wolf = spawn(at(1, 0));
  frames(1);
  frames(3, () => {
    me.activate(Move);
    me.dismiss();
  });
  frames(1);
  expect(wolf.attribute("health")).toBe(80);
});

describe("a spell for the ground", () => {
  async function cast(aim, forged) {
    const scene = cheat(() => ({
      run: (move) => move.target({ shape: "sphere", radiusMetres: 1, rangeMetres: 10, onGround: true }),
    }));
    for (const side of [scene.server, scene.client]) {
      const physics = await createPhysics(createTiles(side, tileGrid()));
      physics.addCollider({ box: { x: 40, y: 1, z: 40 } }, { position: at(0, 0, -4.5) });
    }
    if (forged)
      tamper(scene.client, (order) => (order.claim ? { ...order, claim: { ...order.claim, point: aim } } : order));
    scene.aimAt({ point: aim });
    scene.me.activate(scene.Move);
    scene.frames(1);
    return scene.reasons;
  }

  test("cannot be claimed in the air", async () => expect(await cast(at(0, -5, 2), true)).toEqual(["not-on-ground"]));

  test.each([at(0, -5, 2), at(0, -30, 0)])(
    "is accepted when it is aimed at %j, even if the range stops it",
    async (aim) => expect(await cast(aim, false)).toEqual([]),
  );
});

test("a trace names a type of actor that it would pass through, unless that is said to have no hit shapes", () => {
  const swing = (options) => () => {
    const { combat, Fighter } = rules();
    const Wolf = entity({ position: t.position(), ...combat.fields() }, options);
    const Bite = combat.ability({ run: (bite) => bite.target({ shape: "ray", rangeMetres: 1 }) });
    const server = createServer(defineGame(combat.define({ Fighter, Wolf, Bite })));
    serveAbilities(server, combat).of(server.spawn(Fighter)).activate(Bite, {});
  };
  expect(swing({})).toThrow("Bite: its trace can hit nothing of the type Wolf");
  expect(swing({ hitShapes: {} })).not.toThrow();
});

test.each([
  [1024, true],
  [1025, false],
])("with %d orders waiting, whether the client stays is %s", (count, stays) => {
  const { world, server, hero, client, frames } = cheat(() => ({ run() {} }));
  // The limit on commands keeps a real client from getting this far within the second that an order can lead by.
  const orders = world.arena.ordersOf(server.peers[0]);
  for (let number = 1; number <= count; number++)
    orders.receive({ number, actor: hero.id, tick: server.tick + 5, verb: "sync" }, false);
  frames(1);
  expect(client.connected).toBe(stays);
});
