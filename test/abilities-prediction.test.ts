import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { control, drive, predict, predicted } from "wildwire";
import { at, duel, rules, tamper } from "./support/duel.ts";

const POOR = { loss: 0.1, jitterMs: 40 };
const changesIn = (values) => values.filter((value, i) => value !== values[i - 1]);

function caster(network) {
  const base = rules();
  const Flash = base.combat.cue();
  const Bolt = base.combat.ability({
    cost: { mana: 30 },
    cooldownSeconds: 5,
    tags: ["State.Attacking"],
    blockedBy: "State.Stunned",
    *run(bolt) {
      bolt.cue(Flash);
      yield* bolt.wait(0.1);
      bolt.apply(base.Damage);
      yield* bolt.wait(0.5);
    },
  });
  const scene = duel(base, { Flash, Bolt }, { grants: [Bolt], ...network });
  const { me } = scene;
  const cues = [];
  scene.abilities.onCue(Flash, () => cues.push("flash") && (() => cues.push("undone")));
  const look = () =>
    [me.attribute("mana"), me.attribute("health"), me.tagCount("State.Attacking"), me.cooldownSeconds(Bolt) > 0].join();
  const film = (seconds) => {
    const looks = [look()];
    scene.frames(seconds, () => looks.push(look()));
    return changesIn(looks);
  };
  return { ...scene, Bolt, cues, film };
}

describe("a prediction", () => {
  test.each([1, 2, 3, 4, 5, 6])("shows at once, and is confirmed without a flicker or doubling (seed %d)", (seed) => {
    const { me, hero, cues, film, Bolt } = caster({ ...POOR, loss: 0.25, seed });
    me.activate(Bolt);
    expect(cues).toEqual(["flash"]);
    expect(film(3)).toEqual(["70,100,1,true", "70,90,1,true", "70,90,0,true"]);
    expect([cues, hero.attribute("mana"), hero.attribute("health")]).toEqual([["flash"], 70, 90]);
  });

  test("is rolled back whole when the server refuses, which says why", () => {
    const { me, hero, cues, film, refusals, Bolt } = caster();
    hero.addTag("State.Stunned");
    me.activate(Bolt);
    expect(film(2)).toEqual(["70,100,1,true", "70,90,1,true", "100,100,0,false"]);
    expect([cues, refusals, me.isRunning(Bolt)]).toEqual([["flash", "undone"], ["blocked"], false]);
  });

  test("stays on top of what the server changes meanwhile", () => {
    const { me, hero, film, Bolt } = caster();
    hero.setBase("mana", 50);
    me.activate(Bolt);
    expect(changesIn(film(2).map((look) => look.split(",")[0]))).toEqual(["70", "20"]);
  });

  test("that the server never makes is withdrawn", () => {
    const base = rules();
    const Luck = base.combat.ability({
      *run(luck) {
        if (luck.actor.knows("luck")) return yield* luck.wait(60);
        yield* luck.wait(0.5);
        luck.apply(base.Damage);
      },
    });
    const { me, frames } = duel(base, { Luck }, { grants: [Luck] });
    me.activate(Luck);
    frames(0.6);
    expect(me.attribute("health")).toBe(90);
    frames(1.5);
    expect(me.attribute("health")).toBe(100);
  });

  test("carries on after a dropped connection, and when the actor changes hands", () => {
    const { net, client, me, hero, join, frames, Bolt } = caster({ reconnect: true });
    me.activate(Bolt);
    net.drop(client, { seconds: 3 });
    frames(8);
    expect([me.attribute("mana"), hero.attribute("mana"), me.activate(Bolt)]).toEqual([100, 100, "started"]);
    frames(6);
    const other = join(at(3, 0));
    hero.entity.owner = net.peerOf(other.client);
    frames(1);
    expect([me.activate(Bolt), other.abilities.of(hero).activate(Bolt)]).toEqual(["not-yours", "started"]);
    frames(1);
    expect([hero.attribute("mana"), other.abilities.of(hero).attribute("mana")]).toEqual([40, 40]);
  });
});

describe("the rate of fire", () => {
  function gunner(options, network) {
    const base = rules();
    const fired = [];
    const run = function* (gun) {
      gun.onServer(() => fired.push(1));
      if (options.cooldownSeconds === undefined) yield* gun.wait(0.2);
    };
    const Gun = base.combat.ability({ ...options, run });
    return { ...duel(base, { Gun }, { grants: [Gun], ...network }), Gun, fired };
  }

  test.each([{ roundTripMs: 0 }, { roundTripMs: 400, ...POOR }, { ordered: true, loss: 0.05, jitterMs: 40 }])(
    "is not lowered by the link (%o)",
    (network) => {
      for (const options of [{ cooldownSeconds: 0.2 }, {}]) {
        const { me, frames, fired, refusals, Gun } = gunner(options, network);
        frames(20, () => me.activate(Gun));
        frames(2);
        expect(refusals).toEqual([]);
        expect(Math.abs(fired.length - 100.5)).toBeLessThan(1);
      }
    },
  );

  test.each([
    ["now", (now) => now],
    ["in the past", (now, count) => now - 200 + count],
    ["in the future", (now, count) => now + 6 * count],
  ])("cannot be raised by a flood of orders that are dated %s", (_when, date) => {
    for (const options of [{ cooldownSeconds: 0.2 }, {}]) {
      const { client, server, me, frames, fired, Gun } = gunner(options);
      let [number, sent] = [0, undefined];
      tamper(client, (order) => {
        sent = order;
        return [];
      });
      me.activate(Gun);
      const flood = (order) => ({ ...order, number: ++number, tick: date(server.tick, number % 200) });
      delete client.send;
      frames(10, () => client.send(me.arena.system.messages.AbilityOrder, { order: flood(sent) }));
      // It can have in hand as much as a late packet is forgiven, which is about a second.
      expect(fired.length).toBeGreaterThan(0);
      expect(fired.length).toBeLessThanOrEqual(56);
    }
  });
});

describe("effects on movement", () => {
  test.each([
    { roundTripMs: 150, jitterMs: 30, loss: 0.05 },
    { roundTripMs: 300, jitterMs: 30, loss: 0.1, seed: 2 },
    { ordered: true, jitterMs: 30 },
    { roundTripMs: 0, host: true },
  ])("a dash and a sprint need no correction, even in a replay (%o)", (network) => {
    const base = rules();
    const { combat, Fighter } = base;
    const Walk = control(Fighter, { input: {}, predicts: ["position"] });
    const Fast = combat.effect({ seconds: 0.3, multiply: { power: 3 } });
    const Sprinting = combat.effect({ seconds: Infinity, add: { power: 4 } });
    const Dash = combat.ability({
      cooldownSeconds: 0.9,
      *run(dash) {
        yield* dash.wait(0.1);
        dash.apply(Fast);
      },
    });
    const Sprint = combat.ability({
      *run(sprint) {
        sprint.hold(Sprinting);
        yield* sprint.release();
      },
    });
    const settings = { grants: [Dash, Sprint], more: [predicted({ Walk })], ...network };
    const { net, server, client, world, abilities, me, hero, frames } = duel(
      base,
      { Fast, Sprinting, Dash, Sprint },
      settings,
    );
    const walk =
      (side) =>
      (fighter, _input, seconds, { time, idle }) => {
        if (!idle) fighter.position.x += side.of(fighter).attributeAt("power", time) * seconds;
      };
    drive(server, Walk, walk(world)).give(net.peerOf(client), hero.entity);
    const corrections = [];
    predict(client, Walk, {
      step: walk(abilities),
      input: () => ({}),
      onCorrection: ({ distance }) => corrections.push(distance),
    });
    frames(4);
    corrections.length = 0;
    const startX = hero.entity.position.x;
    for (let round = 0; round < 20; round++) {
      me.activate(Dash);
      me.activate(Sprint);
      frames(0.2);
      // A nudge sideways makes the client replay the steps of its dash.
      hero.entity.position.z += 0.001 * 5;
      frames(0.3);
      me.release(Sprint);
      frames(0.55);
    }
    expect(hero.entity.position.x - startX).toBeGreaterThan(380);
    expect(corrections.length).toBeGreaterThanOrEqual(20);
    expect(Math.max(...corrections)).toBeLessThan(0.006);
  });
});

test("under loss and refusals, a client's attributes, tags and cooldowns end equal to the server's", () => {
  const TAGS = ["State", "State.Stunned", "State.Attacking", "State.Wet", "State.Dead", "Effect.Poison"];
  const moves = [
    "swing",
    "swing",
    "buff",
    "ultimate",
    "hold",
    "release",
    "cancel",
    "stun",
    "drain",
    "hurt",
    "kill",
    "revoke",
    "truce",
    "blackout",
  ];
  const script = fc.array(fc.tuple(fc.constantFrom(...moves), fc.integer({ min: 0, max: 20 })), {
    minLength: 15,
    maxLength: 40,
  });
  let refusalCount = 0;
  const property = fc.property(fc.nat(), fc.boolean(), script, (seed, ordered, steps) => {
    const base = rules();
    const { combat, Damage } = base;
    const [Struck, Hurt] = [combat.event(), combat.event()];
    const Fury = combat.effect({ seconds: 500, maxStacks: 50, add: { power: 1 } });
    const Soak = combat.effect({ seconds: 300, multiply: { maxHealth: 1.1 }, tags: ["State.Wet"] });
    const Stun = combat.effect({ seconds: 0.4, tags: ["State.Stunned"] });
    const Poison = combat.effect({ seconds: 1, periodSeconds: 0.3, add: { health: -1 }, tags: ["Effect.Poison"] });
    const abilities = {
      Swing: combat.ability({
        cost: { mana: 5 },
        tags: ["State.Attacking"],
        cancelledBy: "State.Stunned",
        cancellable: true,
        *run(swing) {
          do {
            yield* swing.wait(0.1);
            const { hits } = yield* swing.target({ shape: "sphere", radiusMetres: 3, raises: Struck });
            for (const _ of hits) swing.apply(Damage, swing.actor, { level: 0.1 });
          } while (yield* swing.input({ seconds: 0.2 }));
        },
      }),
      Rage: combat.ability({
        trigger: Struck,
        concurrent: true,
        *run(rage) {
          yield* rage.wait(0.15);
          rage.apply(Fury);
        },
      }),
      Flinch: combat.ability({ trigger: Hurt, cooldownSeconds: 200, run: (flinch) => flinch.apply(Poison) }),
      Buff: combat.ability({
        cost: { mana: 20 },
        cooldownSeconds: 0.3,
        blockedBy: "State.Stunned",
        run: (buff) => buff.apply(Soak),
      }),
      Ultimate: combat.ability({ cost: { mana: 40 }, cooldownSeconds: 100, cancels: "State.Attacking", run() {} }),
      Hold: combat.ability({ tags: ["State.Wet"], cancelledBy: "State.Stunned", run: (hold) => hold.release() }),
    };
    const { Swing, Buff, Ultimate, Hold } = abilities;
    const options = {
      grants: Object.values(abilities),
      seed,
      ordered,
      loss: 0.15,
      jitterMs: 60,
      reordering: 0.1,
      duplication: 0.1,
    };
    const scene = duel(base, { Struck, Hurt, Fury, Soak, Stun, Poison, ...abilities }, options);
    const { net, server, client, world, hero, frames } = scene;
    for (const x of [-1, 1]) scene.spawn(at(x, 0));
    frames(3);
    const me = scene.abilities.own;
    let isTruce = false;
    world.addRule(({ hit }) => (isTruce && hit.point.x > 0 ? "truce" : undefined));
    const does = {
      swing: () => me.activate(Swing),
      buff: () => me.activate(Buff),
      ultimate: () => me.activate(Ultimate),
      hold: () => me.activate(Hold),
      release: () => me.release(Hold),
      cancel: () => me.cancel(Swing),
      stun: () => hero.apply(Stun),
      drain: () => hero.setBase("mana", hero.base("mana") > 10 ? 0 : 100),
      hurt: () => hero.raise(Hurt),
      kill: () => hero.setBase("health", hero.isDead ? 100 : 0),
      revoke: () => (hero.levelOf(Buff) ? hero.revoke(Buff) : hero.grant(Buff)),
      truce: () => {
        isTruce = !isTruce;
      },
      blackout: () => {
        net.setConditions({ loss: 1 });
        server.after(1.5, () => net.setConditions({ loss: 0.15 }));
      },
    };
    for (const [move, waitFrames] of steps) {
      does[move]();
      frames(waitFrames / 60);
    }
    frames(2);
    net.heal();
    frames(8);
    const sheetOf = (actor, time) => ({
      attributes: ["health", "maxHealth", "mana", "power"].map((name) => actor.attribute(name)),
      tags: TAGS.map((tag) => actor.tagCount(tag)),
      running: Object.values(abilities).map((ability) => actor.isRunning(ability)),
      readyTicks: Object.values(abilities).map(
        (ability) =>
          actor.cooldownSeconds(ability) && Math.round(30 * actor.cooldownSeconds(ability)) + Math.round(30 * time),
      ),
    });
    expect(sheetOf(me, client.actionTime)).toEqual(sheetOf(hero, server.time));
    refusalCount += scene.refusals.length;
  });
  fc.assert(property, { seed: 7, numRuns: 40 });
  expect(refusalCount).toBeGreaterThan(40);
});
