// A modified client that changes, repeats, drops and invents its orders, beside an honest player.

import assert from "node:assert/strict";
import { Random } from "wildwire";
import { at, duel, posts, rules } from "../../support/duel.ts";
import { below } from "../mutate.ts";

export const shortSeeds = 5;
export const reaches = [
  "hits",
  "refused: too-early",
  "refused: too-old",
  "refused: not-yours",
  "refused: not-granted",
  "refused: out-of-range",
];

const SECONDS = 12;
const COOLDOWN_SECONDS = 0.5;
const WIND_UP_SECONDS = 1;
const FULL = 1e6;
const NUMBERS = [0, -1, 0.5, 2 ** 31, 2 ** 53, 1e300, -1e300];

function arena(seed, random) {
  const base = rules({ attributes: { health: { initial: FULL }, mana: { initial: 30, min: 0 } } });
  const { combat, Damage } = base;
  const [Posts, Struck, Spark] = [combat.targetKind(), combat.event(), combat.cue()];
  /** The ticks at which the server saw each ability of each actor start and take effect. */
  const uses = [];
  const attack = (options, windUpSeconds, trace) =>
    combat.ability({
      ...options,
      *run(move) {
        const use = { move, name: options.name, startTick: undefined, tick: undefined };
        move.onServer(() => uses.push(Object.assign(use, { startTick: scene.server.tick })));
        if (windUpSeconds > 0) yield* move.wait(windUpSeconds);
        const swing = move.aim({ ...trace, raises: Struck });
        for (let shot = yield* swing.next(); shot; shot = yield* swing.next()) {
          move.onServer(() => Object.assign(use, { tick: scene.server.tick }));
          for (const hit of shot.hits) move.apply(Damage, hit);
        }
      },
    });
  const granted = {
    Jab: attack({ name: "Jab", cooldownSeconds: COOLDOWN_SECONDS }, 0, { shape: "ray", rangeMetres: 5 }),
    Smite: attack({ name: "Smite", cancellable: true }, WIND_UP_SECONDS, {
      shape: "cone",
      rangeMetres: 5,
      angleRadians: 2,
    }),
    Bomb: attack({ name: "Bomb", cost: { mana: 10 }, concurrent: true }, 0, {
      shape: "sphere",
      radiusMetres: 1,
      rangeMetres: 4,
      seconds: 0.2,
    }),
    Bolt: attack({ name: "Bolt", policy: "server-initiated" }, 0, {
      shape: "sweep",
      radiusMetres: 0.2,
      rangeMetres: 5,
      tracedBy: "server",
    }),
    Gloat: combat.ability({ trigger: Struck, run: (move) => move.cue(Spark) }),
  };
  const Secret = attack({ name: "Secret" }, 0, { shape: "sphere", radiusMetres: 99 });
  const network = { seed, roundTripMs: [0, 100, 400][seed % 3], ordered: random.chance(0.5) };
  const named = { ...granted, Secret, Posts, Struck, Spark };
  const scene = duel(base, named, { grants: Object.values(granted), ...network });
  scene.world.addTargets(Posts, posts(new Map([[1, at(1, -1)]])));
  return { ...scene, ...granted, uses, names: [undefined, "", ...Object.keys(named)], messages: combat.messages };
}

export function run(seed, count) {
  const random = new Random(seed);
  const scene = arena(seed, random);
  const { server, client, world, hero, me, spawn, frames, uses, names, messages, Jab, Smite, Bomb, Bolt } = scene;
  const honest = scene.join(at(30, 0));
  const [near, prey] = [spawn(at(0, -3)), spawn(at(30, -3))];
  const safe = [spawn(at(0, -6.7)), spawn(at(0, 4)), spawn(at(-1, -2), { hidden: true }), honest.hero, hero];
  world.onRefusal(({ reason }) => count(`refused: ${reason}`));
  frames(1);

  const place = () =>
    random.pick([
      at(0, 0),
      at(1, -1),
      { ...random.pick([near, ...safe]).entity.position },
      at(3e38, -3e38),
      at(random.between(-6, 6), random.between(-6, 6)),
    ]);
  const anyId = () => random.pick([1, near.id, near.id, ...safe.map(({ id }) => id), random.pick(NUMBERS)]);
  const hit = () => {
    const target = random.pick([near, ...safe]);
    const plausible = { id: target.id, shape: 0, point: { ...target.entity.position } };
    return random.chance(0.7)
      ? plausible
      : { kind: random.pick(names), id: anyId(), shape: below(random, 3), point: place() };
  };
  const claim = (honestClaim) => {
    const lies = {
      origin: place(),
      direction: place(),
      point: place(),
      shownTime: random.pick([server.time + random.between(-2, 2), random.pick(NUMBERS)]),
    };
    const hits = Array.from({ length: random.pick([0, 1, 2, 5, 64]) }, hit);
    const [name, lie] = random.pick(Object.entries(lies));
    return { ...(honestClaim ?? lies), ...(random.chance(0.5) && { [name]: lie }), hits };
  };
  const lie = (order) =>
    random.pick([
      () => ({ tick: order.tick + Math.round(random.between(-60, 60)) }),
      () => ({ tick: random.pick(NUMBERS) }),
      () => ({ actor: anyId() }),
      () => ({ verb: "activate", ability: random.pick(names) }),
      () => ({
        verb: random.pick(["yes", "no", "cancel", "sync"]),
        run: order.run ?? order.number,
        wait: below(random, 3),
      }),
      () => ({ claim: claim(order.claim) }),
      () => ({ claim: claim(order.claim) }),
    ])();

  // The server needs numbers that rise, so the client's own are mapped to those that went.
  const send = client.send.bind(client);
  const numbers = new Map();
  const backTicks = [0, 0, 40, 20][seed % 4];
  let number = 0;
  client.send = (_command, { order }) => {
    if (order === undefined || random.chance(0.03)) return;
    numbers.set(order.number, number + 1);
    const tick = order.tick - (order.verb === "activate" ? backTicks : 0);
    const meant = { ...order, tick, run: numbers.get(order.run) ?? order.run };
    do {
      const forged = { ...meant, ...(random.chance(0.4) && lie(meant)), number: ++number };
      if (random.chance(0.2)) send(messages.AbilityRepeats, { orders: [forged, { ...forged, number: number + 2 }] });
      send(messages.AbilityOrder, { order: forged });
    } while (random.chance(0.2));
  };

  let honestHits = 0;
  honest.abilities.onTrace(({ hits }) => {
    honestHits += hits.length;
  });
  frames(SECONDS, () => {
    honest.me.activate(Jab);
    if (!random.chance(0.15)) return;
    me.activate(random.pick([Jab, Jab, Smite, Bomb, Bolt]));
    if (random.chance(0.3))
      client.send(undefined, { order: { actor: hero.id, tick: server.tick, verb: "activate", ability: "Jab" } });
  });
  client.send = () => {};
  frames(6);

  const own = (name) => uses.filter((use) => use.move.actor === hero && use.name === name);
  assert.deepEqual(
    safe.map((actor) => actor.attribute("health")),
    safe.map(() => FULL),
  );
  assert.deepEqual([own("Secret").length, own("Bomb").length], [0, 3 - hero.attribute("mana") / 10]);
  assert.ok(own("Jab").length <= (SECONDS + 2.5) / COOLDOWN_SECONDS + 1);
  for (const { startTick, tick = Infinity } of own("Smite"))
    assert.ok(
      tick - startTick >= ((WIND_UP_SECONDS - 0.35) * 30) / 1.2 - 2,
      `A wind-up took ${tick - startTick} ticks`,
    );
  assert.deepEqual(
    [Jab, Smite, Bomb, Bolt].filter((ability) => hero.isRunning(ability)),
    [],
  );
  assert.deepEqual([honest.refusals, FULL - prey.attribute("health")], [[], 10 * honestHits]);
  count("hits", (FULL - near.attribute("health")) / 10);
}
