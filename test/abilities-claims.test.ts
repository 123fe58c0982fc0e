import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createTiles, defineGame, entity, t, tileGrid } from "wildwire";
import { abilitySystem, predictAbilities, serveAbilities } from "wildwire/abilities";
import { createPhysics } from "wildwire/physics";
import { simulate } from "wildwire/testing";
import { at, duel, posts, rules, tamper } from "./support/duel.ts";

const CONE = { shape: "cone", rangeMetres: 3, angleRadians: 2, maxTargets: 2 };
const RAY = { shape: "ray", rangeMetres: 20 };

/** A player whose attack winds up for half a second and then traces. */
function attacker(trace, options = {}) {
  const base = rules();
  const Posts = base.combat.targetKind();
  const shots = [];
  const Attack = base.combat.ability({
    *run(attack) {
      yield* attack.wait(0.5);
      const shot = yield* attack.target(trace);
      attack.onServer(() => shots.push(shot));
      for (const hit of shot.hits) attack.apply(base.Damage, hit);
    },
  });
  const scene = duel(base, { Attack, Posts }, { grants: [Attack], ...options });
  const attack = (seconds = 2) => {
    scene.frames(1);
    scene.me.activate(Attack);
    scene.frames(seconds);
  };
  /** Attacks with a modified client, which changes its claim. */
  const forge = (change) => {
    tamper(scene.client, (order) =>
      order.claim ? { ...order, claim: { ...order.claim, ...change(order.claim) } } : order,
    );
    attack();
  };
  return { ...scene, Attack, Posts, shots, attack, forge };
}

const hitOn = ({ id, entity }, point = entity.position) => ({ id, shape: 0, point: { ...point } });
const healthOf = (...actors) => actors.map((actor) => actor.attribute("health"));

async function addWall(side, position) {
  const physics = await createPhysics(createTiles(side, tileGrid()));
  physics.addCollider({ box: { x: 4, y: 4, z: 0.1 } }, { position });
}

describe("each target of a claim is checked", () => {
  test("one beyond the range and half a metre is refused, and one within that is not", () => {
    const { spawn, forge, refusals } = attacker(CONE);
    const [near, far] = [spawn(at(0, -3.95)), spawn(at(0, -4.05))];
    forge(() => ({ hits: [hitOn(near, at(0, -3.45)), hitOn(far, at(0, -3.55))] }));
    expect([healthOf(near, far), refusals]).toEqual([[90, 100], ["out-of-range"]]);
  });

  test.each([
    ["behind", at(0, 2), (wolf) => ({ direction: at(0, 1), hits: [hitOn(wolf)] })],
    ["missed", at(2.5, 0), (wolf) => ({ hits: [hitOn(wolf)] })],
    ["missed", at(1.5, -2), (wolf) => ({ hits: [hitOn(wolf, at(-1, -2))] })],
    ["bad-origin", at(0, -10), (wolf) => ({ origin: at(0, -8), hits: [hitOn(wolf)] })],
    ["bad-origin", at(0, -2), () => ({ direction: at(0, 0) })],
    ["out-of-range", at(0, -4.6), (wolf) => ({ origin: at(0, -0.9), hits: [hitOn(wolf, at(0, -4.1))] })],
    ["too-old", at(0, -2), (_wolf, { shownTime }) => ({ shownTime: shownTime - 0.7 })],
  ])("a forged hit is refused as %s", (reason, place, change) => {
    const { spawn, forge, refusals, shots } = attacker(CONE);
    const wolf = spawn(place);
    forge((claim) => change(wolf, claim));
    expect([healthOf(wolf), refusals, shots.flatMap(({ hits }) => hits)]).toEqual([[100], [reason], []]);
  });

  test("one that died while the claim was on its way is refused", () => {
    const { me, spawn, frames, refusals, Attack } = attacker(CONE);
    const wolf = spawn(at(0, -2));
    frames(1);
    me.activate(Attack);
    frames(0.55);
    wolf.addTag("State.Dead");
    frames(1);
    expect([healthOf(wolf), refusals]).toEqual([[100], ["dead"]]);
  });

  test("one that the client cannot see, that does not exist, or that is the attacker is refused", () => {
    const { hero, spawn, forge, refusals } = attacker(CONE);
    const wolf = spawn(at(0, -2), { hidden: true });
    forge(() => ({ hits: [hitOn(wolf), { ...hitOn(wolf), id: 1.5 }, { ...hitOn(wolf), id: -1e300 }, hitOn(hero)] }));
    expect([healthOf(wolf, hero), refusals]).toEqual([
      [100, 100],
      ["unseen", "unseen", "unseen", "unseen"],
    ]);
  });

  test("one that the trace is not for is refused", () => {
    const { spawn, forge, refusals } = attacker({ ...CONE, matching: "Character.Monster" });
    const friend = spawn(at(0, -2));
    forge(() => ({ hits: [hitOn(friend)] }));
    expect([healthOf(friend), refusals]).toEqual([[100], ["not-a-target"]]);
  });

  test("one that is claimed twice is hit once, and no more are hit than are allowed", () => {
    const { spawn, forge, refusals } = attacker(CONE);
    const wolves = [-1, 0, 1].map((x) => spawn(at(x, -2)));
    forge(() => ({ hits: [wolves[0], ...wolves].map((wolf) => hitOn(wolf)) }));
    expect([healthOf(...wolves), refusals]).toEqual([
      [90, 90, 100],
      ["repeated", "too-many"],
    ]);
  });

  test("one behind a wall is refused as soon as the server has physics, and an honest client does not claim it", async () => {
    const { server, client, spawn, attack, refusals } = attacker(RAY);
    const wolf = spawn(at(0, -6));
    await addWall(server, at(0, -5.4));
    attack();
    expect([healthOf(wolf), refusals]).toEqual([[100], ["no-line-of-sight"]]);
    await addWall(client, at(0, -5.4));
    attack();
    expect([healthOf(wolf), refusals]).toEqual([[100], ["no-line-of-sight"]]);
  });

  test("an origin just beyond a wall does not see past it", async () => {
    const { server, spawn, forge, refusals } = attacker(RAY);
    const wolf = spawn(at(0, -6));
    await addWall(server, at(0, -0.3));
    forge(() => ({ origin: at(0, -0.45) }));
    expect([healthOf(wolf), refusals]).toEqual([[100], ["no-line-of-sight"]]);
  });

  test.each([0.8, 1.6])("a shot from %d m beside where the server has the attacker is judged from there", (metres) => {
    const { spawn, forge, refusals, shots } = attacker(RAY);
    const wolf = spawn(at(metres, -10));
    forge(() => ({ origin: at(metres, 0), hits: [hitOn(wolf, at(metres, -9.5))] }));
    expect([healthOf(wolf), refusals, shots[0]?.origin]).toEqual([[90], [], at(0, 0)]);
  });

  test("an origin beside a wall does not see round it", async () => {
    const { server, spawn, forge, refusals } = attacker(RAY);
    const wolf = spawn(at(2.5, -10));
    await addWall(server, at(0, -5));
    forge(() => ({ origin: at(2.5, 0), hits: [hitOn(wolf, at(2.5, -9.5))] }));
    expect([healthOf(wolf), refusals]).toEqual([[100], ["bad-origin"]]);
  });

  test.each([RAY, { shape: "sphere", radiusMetres: 1, rangeMetres: 20 }])("a flat %o cannot be aimed up", (trace) => {
    const { spawn, forge, refusals } = attacker({ ...trace, flat: true });
    const bird = spawn(at(0, -6, 6));
    forge(() => ({ direction: at(0, -1, 1), point: at(0, -6, 6), hits: [hitOn(bird)] }));
    expect([healthOf(bird), refusals.length]).toEqual([[100], 1]);
  });

  test("a moving target is hit where the client saw it, which fails without rewinding", () => {
    const outcomes = [{}, { rewind: false }].map((checks) => {
      const scene = attacker({ ...RAY, checks });
      const wolf = scene.spawn(at(-8, -10));
      scene.server.onTick((seconds) => {
        wolf.entity.position.x += 5 * seconds;
      });
      scene.client.onFrame(() => scene.aimAt({ point: scene.abilities.find(wolf)?.centre ?? at(0, -1) }));
      scene.attack();
      return [...healthOf(wolf), ...scene.refusals];
    });
    expect(outcomes).toEqual([[90], [100, "missed"]]);
  });

  test("a game's rule refuses with its own reason, and a refusal is counted", () => {
    const { server, world, spawn, attack, refusals } = attacker(CONE);
    const [friend, foe] = [spawn(at(-1, -2)), spawn(at(1, -2))];
    const counted = [];
    world.addRule(({ target }) => (target === friend ? "friendly-fire" : undefined));
    world.onRefusal(({ what, reason }) => counted.push([what, reason]));
    attack();
    expect([healthOf(friend, foe), refusals, counted]).toEqual([
      [100, 90],
      ["friendly-fire"],
      [["hit", "friendly-fire"]],
    ]);
    expect(server.monitor.counter("confirmed_hits", "").value).toBe(1);
    expect(server.monitor.counterBy("refused_hits", "", "reason", ["rule"]).rule.value).toBe(1);
  });

  test("a rule that throws refuses the hit", () => {
    const { world, spawn, attack, frames, refusals } = attacker(CONE);
    const wolf = spawn(at(0, -2));
    world.addRule(() => {
      throw new Error("a fault in the rule");
    });
    expect(attack).toThrow("a fault in the rule");
    frames(1);
    expect([healthOf(wolf), refusals]).toEqual([[100], ["rule"]]);
  });
});

describe("a claim must fall in its swing's window", () => {
  /** Sends the claim of a swing at another tick, straight after the activation or in the claim's own place. */
  function redated(ticks, isSentAtOnce) {
    const scene = attacker(CONE);
    const wolf = scene.spawn(at(0, -2));
    tamper(scene.client, (order) => {
      if (order.claim) return isSentAtOnce ? [] : { ...order, tick: order.tick + ticks };
      if (!isSentAtOnce || order.verb !== "activate") return order;
      const claim = {
        origin: at(0, 0),
        direction: at(0, -1),
        point: at(0, 0),
        shownTime: scene.client.shownTime,
        hits: [hitOn(wolf)],
      };
      const { number, actor, tick } = order;
      return [order, { number: number + 1, actor, tick: tick + ticks, verb: "yes", run: number, wait: 0, claim }];
    });
    return { ...scene, wolf };
  }

  test.each([
    ["too-early", -5, false],
    ["too-early", 0, true],
    ["too-early", 1e9, false],
    ["too-late", 20, false],
  ])("it is refused as %s when it is moved by %d ticks", (reason, ticks, isSentAtOnce) => {
    const { world, wolf, attack } = redated(ticks, isSentAtOnce);
    const reasons = [];
    world.onRefusal((refusal) => reasons.push(refusal.reason));
    attack(4);
    expect([healthOf(wolf), reasons]).toEqual([[100], [reason]]);
  });

  test("one that is sent early with the right date waits for its moment", () => {
    const { wolf, attack, frames } = redated(15, true);
    attack(0.5);
    expect(healthOf(wolf)).toEqual([100]);
    frames(0.2);
    expect(healthOf(wolf)).toEqual([90]);
  });

  test("one that is sent early does not hit a target that has dodged the wind-up", () => {
    const { wolf, attack, frames } = redated(15, true);
    attack(0.1);
    for (let step = 0; step < 60; step++) {
      wolf.entity.position.x += 0.2;
      frames(1 / 60);
    }
    expect(healthOf(wolf)).toEqual([100]);
  });

  test("one that is sent again under a new number is refused", () => {
    const { client, world, spawn, attack } = attacker(CONE);
    const [wolf, reasons] = [spawn(at(0, -2)), []];
    world.onRefusal(({ reason }) => reasons.push(reason));
    tamper(client, (order) => (order.claim ? [order, order, { ...order, number: order.number + 1 }] : order));
    attack();
    expect([healthOf(wolf), reasons]).toEqual([[90], ["not-awaited"]]);
  });

  test("the server stops waiting for one that never comes", () => {
    const { client, hero, attack, frames, Attack } = attacker(CONE);
    tamper(client, (order) => (order.claim ? [] : order));
    attack(1);
    expect(hero.isRunning(Attack)).toBe(true);
    frames(2);
    expect(hero.isRunning(Attack)).toBe(false);
  });

  test("orders made of any values that the wire can carry raise no error, and hit nothing out of reach", () => {
    const { client, hero, me, spawn, frames, Attack } = attacker(CONE);
    const far = spawn(at(0, -30));
    const number = fc.oneof(fc.double({ noNaN: true, noDefaultInfinity: true }), fc.constantFrom(far.id, hero.id, 0));
    const part = fc.float({ noNaN: true, noDefaultInfinity: true });
    const point = fc.oneof(fc.record({ x: part, y: part, z: part }), fc.constantFrom(at(0, 0), at(0, -1), at(0, -30)));
    const name = fc.constantFrom(undefined, "", "Attack", "Damage", "Posts");
    const hits = fc.array(fc.record({ kind: name, id: number, shape: fc.nat(2), point }), { maxLength: 4 });
    const claim = fc.record(
      { origin: point, direction: point, point, shownTime: number, hits },
      { requiredKeys: ["hits"] },
    );
    const verb = fc.constantFrom("activate", "yes", "no", "cancel", "sync");
    const faults = fc.sample(
      fc.record({ verb, tick: number, ability: name, wait: fc.nat(1), claim }, { requiredKeys: [] }),
      { seed: 3, numRuns: 200 },
    );
    tamper(client, (order) => {
      const { claim: changes, ...rest } = order.claim ? (faults.pop() ?? {}) : {};
      return { ...order, ...rest, claim: order.claim && { ...order.claim, ...changes } };
    });
    frames(110, () => me.activate(Attack));
    expect(faults.length).toBeLessThan(150);
    expect([healthOf(far), client.connected]).toEqual([[100], true]);
  });

  test("an order for another player's actor is refused", () => {
    const { client, world, join, attack, Attack } = attacker(CONE);
    const [other, reasons] = [join(at(5, 0)), []];
    world.onRefusal(({ reason }) => reasons.push(reason));
    tamper(client, (order) => ({ ...order, actor: other.hero.id }));
    attack(0.4);
    expect([other.hero.isRunning(Attack), reasons]).toEqual([false, ["not-yours"]]);
  });
});

describe("targeting", () => {
  test.each([
    [RAY, [90, 100, 100, 100]],
    [{ ...RAY, maxTargets: 5 }, [90, 90, 100, 100]],
    [{ shape: "sweep", rangeMetres: 4, radiusMetres: 1.2 }, [90, 100, 90, 100]],
    [{ shape: "cone", rangeMetres: 8, angleRadians: 0.5 }, [90, 90, 100, 100]],
    [{ shape: "sphere", radiusMetres: 3 }, [90, 100, 90, 90]],
    [{ shape: "sphere", radiusMetres: 1, rangeMetres: 6 }, [100, 90, 100, 100]],
  ])("%o hits the same for a player, an AI and a server that traces", (trace, health) => {
    const places = [at(0, -2), at(0, -6), at(1.5, -2), at(0, 2)];
    for (const who of ["player", "ai", "server"]) {
      const { server, hero, spawn, attack, frames, refusals, Attack } = attacker({
        ...trace,
        tracedBy: who === "server" ? who : "client",
      });
      const wolves = places.map((place) => spawn(place));
      if (who === "ai") {
        server.despawn(hero.entity);
        spawn(at(0, 0)).activate(Attack, {});
        frames(1);
      } else attack();
      expect([who, healthOf(...wolves), refusals]).toEqual([who, health, []]);
    }
  });

  test("a server that traces ignores the hits that a client claims", () => {
    const { spawn, forge } = attacker({ ...CONE, maxTargets: 1, tracedBy: "server" });
    const [near, far] = [spawn(at(0, -1)), spawn(at(0, -3))];
    forge(() => ({ hits: [hitOn(far)] }));
    expect(healthOf(near, far)).toEqual([90, 100]);
  });

  test("a camera's aim finds what is under its crosshair", () => {
    const { spawn, attack, aimAt } = attacker(RAY);
    const [behind, wolf] = [spawn(at(2, 3)), spawn(at(2, -5))];
    aimAt({ from: at(2, 6), direction: at(0, -1) });
    attack();
    expect(healthOf(behind, wolf)).toEqual([100, 90]);
  });

  test("the user confirms, even before the wait has begun, or dismisses", () => {
    const { me, hero, spawn, attack, frames, Attack } = attacker({ ...CONE, confirm: "user" });
    const wolf = spawn(at(0, -2));
    attack();
    expect([healthOf(wolf), me.aiming.hits.map(({ id }) => id)]).toEqual([[100], [wolf.id]]);
    me.dismiss();
    frames(1);
    expect([healthOf(wolf), me.isRunning(Attack), hero.isRunning(Attack)]).toEqual([[100], false, false]);
    me.activate(Attack);
    me.confirm();
    frames(1);
    expect(healthOf(wolf)).toEqual([90]);
  });

  test("an aimed point beyond the range or behind a wall cancels the ability", async () => {
    const spell = { shape: "sphere", radiusMetres: 1, rangeMetres: 6 };
    const far = attacker(spell);
    far.forge(() => ({ point: at(0, -7) }));
    const walled = attacker(spell);
    await addWall(walled.server, at(0, -3));
    walled.attack();
    expect([far.refusals, walled.refusals]).toEqual([["out-of-range"], ["no-line-of-sight"]]);
    expect([...far.shots, ...walled.shots]).toEqual([]);
  });

  test("custom code confirms a swing several times, and each target is hit once", () => {
    const base = rules();
    const Whirl = base.combat.ability({
      *run(whirl) {
        const swing = whirl.aim({
          shape: "sphere",
          radiusMetres: 2,
          seconds: 3,
          confirm: ({ hits }) => hits.length > 0,
        });
        for (let shot = yield* swing.next(); shot; shot = yield* swing.next())
          for (const hit of shot.hits) whirl.apply(base.Damage, hit);
      },
    });
    const { client, me, hero, spawn, frames, refusals } = duel(base, { Whirl }, { grants: [Whirl] });
    const first = spawn(at(1, 0));
    frames(1);
    me.activate(Whirl);
    frames(1);
    tamper(client, (order) =>
      order.claim ? { ...order, claim: { ...order.claim, hits: [...order.claim.hits, hitOn(first)] } } : order,
    );
    const second = spawn(at(-1, 0));
    frames(2.5);
    expect([healthOf(first, second), refusals, hero.isRunning(Whirl)]).toEqual([[90, 90], ["repeated"], false]);
  });

  test("one swing hits an entity and a thing of another kind, which also hides what is behind it", () => {
    const { world, abilities, spawn, attack, refusals, Posts } = attacker({ ...CONE, maxTargets: 5 });
    const [open, hidden] = [spawn(at(1.5, -1.5)), spawn(at(0, -3))];
    const [standing, log] = [new Map([[7, at(0, -1.5)]]), []];
    world.addTargets(Posts, posts(standing));
    abilities.addTargets(Posts, posts(new Map(standing)));
    world.onHit(Posts, ({ id }) => log.push(`felled ${id}`) && standing.delete(id));
    abilities.onHit(Posts, ({ id }) => log.push(`chips ${id}`) && (() => log.push(`no chips ${id}`)));
    attack();
    expect([healthOf(open, hidden), log]).toEqual([
      [90, 100],
      ["chips 7", "felled 7"],
    ]);
    attack();
    expect([log.slice(2), refusals]).toEqual([["chips 7", "no chips 7"], ["dead"]]);
  });

  test("a 2D game without facing aims and is checked alike", () => {
    const combat = abilitySystem({ attributes: { health: { initial: 3 } } });
    const Ship = entity({ position: t.position2d(), ...combat.fields() }, { hitShapes: { hull: { radius: 1 } } });
    const Dent = combat.effect({ add: { health: -1 } });
    const Laser = combat.ability({
      *run(laser) {
        for (const hit of (yield* laser.target(RAY)).hits) laser.apply(Dent, hit);
      },
    });
    const net = simulate(defineGame(combat.define({ Ship, Dent, Laser })), { roundTripMs: 100 });
    const world = serveAbilities(net.server, combat);
    const ships = [
      { x: 5, y: 5 },
      { x: 5, y: -5 },
    ].map((position) => world.of(net.server.spawn(Ship, { position })));
    net.server.onJoin((peer) => world.of(net.server.spawn(Ship, {}, { owner: peer })).grant(Laser));
    const abilities = predictAbilities(net.join({ at: [0, 0] }), combat, { aim: () => ({ point: { x: 5, y: 5 } }) });
    net.run(2);
    abilities.own.activate(Laser);
    net.run(1);
    expect(healthOf(...ships)).toEqual([2, 3]);
  });
});
