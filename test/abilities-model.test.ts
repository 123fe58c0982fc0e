import { describe, expect, test } from "vitest";
import { createServer, defineGame, entity, t } from "wildwire";
import { abilitySystem, predictAbilities, serveAbilities } from "wildwire/abilities";
import { memorySave } from "wildwire/saves";
import { simulate } from "wildwire/testing";
import { at, duel, rules } from "./support/duel.ts";

/** A duel with the definitions that `define` makes. The player is granted every ability among them. */
function scene(define, options) {
  const base = rules();
  const definitions = define(base.combat, base);
  const grants = Object.values(definitions).filter(({ kind }) => kind === "ability");
  return { ...base, ...definitions, ...duel(base, definitions, { grants, ...options }) };
}

describe("tags", () => {
  test("are counted, match their parents, answer queries and reach every viewer", () => {
    const { hero, me, join, frames } = scene(() => ({}));
    const other = join(at(3, 0));
    const changes = [];
    other.abilities.onTag("State", (_actor, count, previous) => changes.push([previous, count]));
    for (const tag of ["State.Wet", "State.Wet", "State.Stunned"]) hero.addTag(tag);
    frames(0.5);
    hero.removeTag("State.Wet");
    frames(0.5);
    for (const actor of [hero, me, other.abilities.of(hero)]) {
      expect([actor.tagCount("State.Wet"), actor.tagCount("State"), actor.tagCount("Character")]).toEqual([1, 2, 0]);
      expect(actor.has({ all: ["State.Wet"], any: ["Character", "State.Stunned"], none: ["State.Dead"] })).toBe(true);
      expect(actor.has({ none: [{ all: ["State.Wet", "State.Stunned"] }] })).toBe(false);
    }
    expect(changes).toEqual([
      [0, 3],
      [3, 2],
    ]);
  });
});

describe("attributes", () => {
  test("are clamped, also by another attribute, and report their changes on both sides", () => {
    const { hero, world, abilities, frames, Frail } = scene((combat) => ({
      Frail: combat.effect({ seconds: 1, multiply: { maxHealth: 0.5 } }),
    }));
    const changes = [[], []];
    for (const [i, side] of [world, abilities].entries())
      side.onAttribute("health", (_actor, value, previous) => changes[i].push([previous, value]));
    hero.setBase("health", 500);
    hero.apply(Frail);
    frames(2);
    expect([hero.attribute("health"), hero.attribute("maxHealth")]).toEqual([50, 100]);
    expect(changes).toEqual([[[100, 50]], [[100, 50]]]);
  });

  test("reach only the clients that their conditions allow, with the amounts of their effects", () => {
    const { hero, me, join, frames, Charm } = scene((combat) => ({
      Charm: combat.effect({ seconds: 9, add: { luck: 1234.5, mana: -30 } }),
    }));
    const seen = join(at(3, 0)).abilities.of(hero);
    hero.apply(Charm);
    frames(1);
    const known = (actor) => ["health", "mana", "luck"].map((name) => actor.knows(name) && actor.attribute(name));
    expect([hero, me, seen].map(known)).toEqual([
      [100, 70, 1241.5],
      [100, 70, false],
      [100, false, false],
    ]);
    const sent = JSON.stringify(me.entity);
    expect([sent.includes("-30"), sent.includes("1234.5")]).toEqual([true, false]);
  });

  test("a fatal one at its least makes the actor dead, which cancels abilities and refuses effects", () => {
    const { hero, me, frames, Damage, Channel } = scene((combat) => ({
      Channel: combat.ability({ run: (channel) => channel.wait(9) }),
    }));
    me.activate(Channel);
    frames(0.5);
    hero.apply(Damage, { level: 20 });
    frames(0.5);
    expect([me.isDead, me.isRunning(Channel), me.activate(Channel), hero.apply(Damage)]).toEqual([
      true,
      false,
      "dead",
      false,
    ]);
    hero.setBase("health", 5);
    frames(0.5);
    expect([me.isDead, me.activate(Channel)]).toEqual([false, "started"]);
  });
});

describe("effects", () => {
  test("add, then multiply, unless one overrides, and leave the base alone", () => {
    const { hero, me, frames, Plus, Times, Fixed } = scene((combat) => ({
      Plus: combat.effect({ seconds: Infinity, add: { power: 5 } }),
      Times: combat.effect({ seconds: 2, multiply: { power: 2 } }),
      Fixed: combat.effect({ seconds: 1, override: { power: 1 } }),
    }));
    for (const effect of [Times, Fixed, Plus]) hero.apply(effect);
    const powers = [0.5, 1, 1].map((seconds) => frames(seconds) ?? [hero.attribute("power"), me.attribute("power")]);
    expect([powers, me.base("power")]).toEqual([
      [
        [1, 1],
        [30, 30],
        [15, 15],
      ],
      10,
    ]);
    hero.remove(Plus);
    expect(hero.attribute("power")).toBe(10);
  });

  test("scale by level, magnitude and the attributes of both actors, as they were on applying", () => {
    const { hero, spawn, Drain } = scene((combat) => ({
      Drain: combat.effect({
        seconds: ({ level }) => level,
        add: {
          power: ({ level, magnitude, instigator, target }) =>
            level * magnitude + instigator.attribute("luck") - target.attribute("power"),
        },
      }),
    }));
    const wolf = spawn(at(2, 0));
    wolf.apply(Drain, { level: 3, magnitude: 100, instigator: hero });
    hero.setBase("luck", 0);
    expect([wolf.attribute("power"), wolf.secondsLeft(Drain)]).toEqual([307, 3]);
  });

  test("a periodic one stacks up to its limit, starts its time again, and keeps its beat", () => {
    const { hero, frames, Poison } = scene((combat) => ({
      Poison: combat.effect({ seconds: 2, periodSeconds: 0.5, maxStacks: 2, add: { health: -1 } }),
    }));
    hero.apply(Poison);
    frames(0.7);
    for (let times = 0; times < 3; times++) hero.apply(Poison);
    expect([hero.attribute("health"), hero.stacksOf(Poison), hero.secondsLeft(Poison)]).toEqual([99, 2, 2]);
    frames(3);
    expect([hero.attribute("health"), hero.stacksOf(Poison)]).toEqual([91, 0]);
  });

  test("a period that is no whole number of ticks does not drift", () => {
    const { hero, frames, Grow } = scene((combat) => ({
      Grow: combat.effect({ seconds: 10, periodSeconds: 0.05, add: { power: 1 } }),
    }));
    hero.apply(Grow);
    frames(11);
    expect(hero.attribute("power")).toBe(210);
  });

  test("stack for each instigator if asked, and are refused beyond 64", () => {
    const { hero, spawn, Mark, Loose } = scene((combat) => ({
      Mark: combat.effect({ seconds: 9, maxStacks: 1, stackBy: "instigator" }),
      Loose: combat.effect({ seconds: 9 }),
    }));
    const wolf = spawn(at(2, 0));
    for (const instigator of [hero, hero, wolf]) hero.apply(Mark, { instigator });
    const taken = Array.from({ length: 70 }, () => hero.apply(Loose)).filter(Boolean);
    expect([hero.stacksOf(Mark), taken.length, hero.apply(Mark, { instigator: wolf })]).toEqual([2, 62, true]);
  });

  test("obey what they require, pause with `while`, and are kept off by immunity or removed by their tags", () => {
    const { hero, Shock, Slick, Poison, Ward, Cure } = scene((combat) => ({
      Shock: combat.effect({ requires: "State.Wet", add: { health: -5 } }),
      Slick: combat.effect({ seconds: 9, while: "State.Wet", add: { power: 1 } }),
      Poison: combat.effect({ seconds: 9, tags: ["Effect.Poison"] }),
      Ward: combat.effect({ seconds: 9, immuneTo: "Effect" }),
      Cure: combat.effect({ removes: "Effect.Poison" }),
    }));
    expect([hero.apply(Shock), hero.apply(Slick), hero.attribute("power")]).toEqual([false, true, 10]);
    hero.addTag("State.Wet");
    expect([hero.apply(Shock), hero.attribute("power")]).toEqual([true, 11]);
    expect([hero.apply(Poison), hero.has("Effect"), hero.apply(Cure), hero.has("Effect")]).toEqual([
      true,
      true,
      true,
      false,
    ]);
    expect([hero.apply(Ward), hero.apply(Poison)]).toEqual([true, false]);
  });

  test("a late joiner gets the stacks and the lasting cue, and only the periods that are still to come", () => {
    const { hero, join, frames, Poison, Bubbles, Sting } = scene((combat) => {
      const [Bubbles, Sting] = [combat.cue(), combat.cue()];
      const options = {
        seconds: 5,
        periodSeconds: 1,
        maxStacks: 3,
        add: { health: -1 },
        lastingCue: Bubbles,
        cue: Sting,
      };
      return { Bubbles, Sting, Poison: combat.effect(options) };
    });
    for (const _ of [1, 2]) hero.apply(Poison);
    frames(0.5);
    const [late, log] = [join(at(3, 0)).abilities, []];
    late.onCue(Bubbles, ({ magnitude }) => log.push(`start ${magnitude}`) && (() => log.push("stop")));
    late.onCue(Sting, ({ magnitude }) => log.push(magnitude));
    expect(late.of(hero).stacksOf(Poison)).toBe(2);
    frames(4);
    expect(log).toEqual(["start 2", 2, 2, "stop", 2]);
  });

  test("are saved with their time left, as are attributes, tags, grants and cooldowns, but not what an ability holds", () => {
    const { combat, Fighter } = rules();
    const Poison = combat.effect({
      seconds: 10,
      periodSeconds: 1,
      add: { health: -1, luck: 2 },
      tags: ["Effect.Poison"],
    });
    const Roar = combat.ability({ cooldownSeconds: 60, tags: ["State.Attacking"], run: (roar) => roar.wait(30) });
    const game = defineGame(combat.define({ Fighter, Poison, Roar }));
    const disk = memorySave();
    const start = () => {
      const server = createServer(game);
      disk.open(server);
      return { server, world: serveAbilities(server, combat), net: simulate(server) };
    };
    const first = start();
    const wolf = first.world.of(first.server.spawn(Fighter));
    wolf.grant(Roar, 3);
    wolf.activate(Roar);
    wolf.apply(Poison);
    wolf.addTag("State.Wet");
    first.net.run(4.5);
    first.server.close();

    const { server, world, net } = start();
    const loaded = world.of(server.query(Fighter)[0]);
    expect([loaded.secondsLeft(Poison), loaded.cooldownSeconds(Roar), loaded.levelOf(Roar)]).toEqual([5.5, 55.5, 3]);
    expect(["State.Wet", "Effect.Poison", "State.Attacking"].map((tag) => loaded.has(tag))).toEqual([
      true,
      true,
      false,
    ]);
    net.run(7);
    expect([loaded.attribute("health"), loaded.attribute("luck"), loaded.has("Effect")]).toEqual([90, 27, false]);
  });

  test.each([
    [undefined, "serverOnly"],
    ["serverOnly", undefined],
  ])("and bases load whole when an attribute's condition goes from %s to %s", (before, after) => {
    const disk = memorySave();
    const start = (condition) => {
      const combat = abilitySystem({ attributes: { luck: { initial: 1, condition } } });
      const Hero = entity({ position: t.position(), ...combat.fields() }, { persistent: true });
      const Gift = combat.effect({ add: { luck: 6 } });
      const Charm = combat.effect({ seconds: 60, add: { luck: 10 } });
      const server = createServer(defineGame(combat.define({ Hero, Gift, Charm })));
      disk.open(server);
      return { server, Hero, Gift, Charm, world: serveAbilities(server, combat) };
    };
    const first = start(before);
    const hero = first.world.of(first.server.spawn(first.Hero));
    hero.apply(first.Gift);
    hero.apply(first.Charm);
    first.server.step();
    first.server.close();

    const { server, world, Hero } = start(after);
    server.step();
    const [saved] = server.query(Hero);
    expect([world.of(saved).base("luck"), world.of(saved).attribute("luck")]).toEqual([7, 17]);
    const net = simulate(server);
    const client = net.join({ at: [0, 0, 0] });
    net.settle();
    saved.owner = net.peerOf(client);
    net.settle();
    const forOwner = [client.get(saved).luckAttributeBase, client.get(saved).abilityEffects.all[0].amounts[0]];
    expect(forOwner).toEqual(after === undefined ? [7, 10] : [undefined, 0]);
  });
});

describe("cues", () => {
  test("come with their actor nearby, with only its place beyond the view, and not from afar or from the hidden", () => {
    const { hero, me, join, frames, Shout, Boom } = scene((combat) => {
      const Boom = combat.cue();
      return { Boom, Shout: combat.ability({ run: (shout) => shout.cue(Boom) }) };
    });
    const heard = [];
    for (const x of [50, 230, 400])
      join(at(x, 0)).abilities.onCue(Boom, ({ instigator, point }) => heard.push([x, instigator?.id, point.x]));
    for (const isHidden of [false, true]) {
      hero.entity.net.hidden = isHidden;
      me.activate(Shout);
      frames(1);
    }
    expect(heard).toEqual([
      [50, hero.id, 0],
      [230, undefined, 0],
    ]);
  });
});

describe("abilities", () => {
  test("say why they do not start", () => {
    const { hero, me, frames, Bolt, Swim } = scene((combat) => ({
      Bolt: combat.ability({ cost: { mana: 60 }, cooldownSeconds: 1, blockedBy: "State.Stunned", run() {} }),
      Swim: combat.ability({ requires: "State.Wet", run() {} }),
    }));
    expect([me.activate(Swim), me.activate(Bolt), me.activate(Bolt)]).toEqual(["blocked", "started", "cooldown"]);
    const once = (change) => change() ?? frames(1.5) ?? me.activate(Bolt);
    expect([once(() => {}), once(() => hero.addTag("State.Stunned")), once(() => hero.revoke(Bolt))]).toEqual([
      "cost",
      "blocked",
      "not-granted",
    ]);
  });

  test.each([
    ["a tag", ({ hero }) => hero.addTag("State.Stunned")],
    ["another ability", ({ me, Dodge }) => me.activate(Dodge)],
    ["its player", ({ me }) => me.cancel("State.Attacking")],
    ["the server", ({ hero, Charge }) => hero.cancel(Charge)],
    ["revoking", ({ hero, Charge }) => hero.revoke(Charge)],
  ])("cancelling by %s reaches both sides and cleans up", (_how, cancel) => {
    const log = [];
    const it = scene((combat) => {
      const [Brace, Rush] = [combat.effect({ seconds: Infinity, add: { power: 5 } }), combat.timeline({ seconds: 5 })];
      const Charge = combat.ability({
        tags: ["State.Attacking"],
        cancelledBy: "State.Stunned",
        cancellable: true,
        *run(charge) {
          charge.hold(Brace);
          try {
            yield* charge.play(Rush).until("end");
            log.push("finished");
          } finally {
            log.push("cleaned");
          }
        },
      });
      return { Brace, Rush, Charge, Dodge: combat.ability({ cancels: "State.Attacking", run() {} }) };
    });
    const { hero, me, frames, Charge } = it;
    const state = (actor) => [
      actor.isRunning(Charge),
      actor.has("State.Attacking"),
      actor.attribute("power"),
      !!actor.playing,
    ];
    me.activate(Charge);
    frames(1);
    expect([me, hero].map(state)).toEqual([1, 2].map(() => [true, true, 15, true]));
    cancel(it);
    frames(1);
    expect([me, hero].map(state)).toEqual([1, 2].map(() => [false, false, 10, false]));
    expect(log).toEqual(["cleaned", "cleaned"]);
  });

  test.each([
    ["local-only", ["client"], []],
    ["local-predicted", ["client"], ["server"]],
    ["server-initiated", [], ["server", "client"]],
    ["server-only", [], ["server"]],
  ])("a %s ability runs where its policy says, and its cue plays once", (policy, atOnce, later) => {
    const log = [];
    const { me, abilities, frames, Wave, Flash } = scene((combat) => {
      const Flash = combat.cue();
      const run = (wave) => {
        wave.onClient(() => log.push("client"));
        wave.onServer(() => log.push("server"));
        wave.cue(Flash);
      };
      return { Flash, Wave: combat.ability({ policy, cooldownSeconds: 5, run }) };
    });
    let flashes = 0;
    abilities.onCue(Flash, () => flashes++);
    me.activate(Wave);
    expect(log.splice(0)).toEqual(atOnce);
    frames(2);
    expect([log, flashes, me.activate(Wave)]).toEqual([later, 1, "cooldown"]);
  });

  test("an event on the server triggers one on both sides with its instigator, target and magnitude", () => {
    const log = [];
    const { hero, me, spawn, frames, Hurt, Thorns } = scene(
      (combat, { Damage }) => {
        const Hurt = combat.event();
        const Thorns = combat.ability({
          trigger: Hurt,
          *run(thorns) {
            const { instigator, target, magnitude } = thorns.event;
            log.push([instigator.id, target.id, magnitude]);
            for (const hit of (yield* thorns.target({ shape: "sphere", radiusMetres: 3 })).hits)
              thorns.apply(Damage, hit);
          },
        });
        return { Hurt, Thorns };
      },
      { roundTripMs: 600 },
    );
    const wolf = spawn(at(2, 0));
    frames(2);
    hero.raise(Hurt, { instigator: wolf, magnitude: 7 });
    frames(2);
    expect(log).toEqual([1, 2].map(() => [wolf.id, hero.id, 7]));
    expect([wolf.attribute("health"), me.activate(Thorns)]).toEqual([90, "policy"]);
  });

  test("a wait for an event or a release ends alike on both sides, also by running out", () => {
    const log = [];
    const { hero, me, frames, Hurt, Parry } = scene((combat) => {
      const Hurt = combat.event();
      const Parry = combat.ability({
        state: () => ({ uses: 0 }),
        *run(parry) {
          const blow = yield* parry.waitFor(Hurt, { seconds: 1 });
          log.push([++parry.state.uses, blow?.magnitude, yield* parry.release({ seconds: 1 })]);
        },
      });
      return { Hurt, Parry };
    });
    me.activate(Parry);
    frames(0.5);
    hero.raise(Hurt, { magnitude: 4 });
    frames(0.5);
    me.release(Parry);
    frames(1);
    me.activate(Parry);
    frames(3);
    expect(log).toEqual([
      [1, 4, true],
      [1, 4, true],
      [2, undefined, false],
      [2, undefined, false],
    ]);
  });

  test("one that throws is cancelled and reported, and leaves nothing behind", () => {
    const { spawn, frames, Broken } = scene((combat) => ({
      Broken: combat.ability({
        tags: ["State.Attacking"],
        *run(broken) {
          yield* broken.wait(0.1);
          throw new Error("a fault in the ability");
        },
      }),
    }));
    const wolf = spawn(at(2, 0));
    wolf.activate(Broken, {});
    expect(() => frames(1)).toThrow("a fault in the ability");
    expect([wolf.isRunning(Broken), wolf.has("State.Attacking")]).toEqual([false, false]);
  });

  test("despawning an actor ends its abilities and its effects, even from its own event", () => {
    const log = [];
    const { server, world, spawn, frames, Hurt, Burn, Howl } = scene((combat) => {
      const Hurt = combat.event();
      const Howl = combat.ability({
        tags: ["State.Attacking"],
        *run(howl) {
          try {
            yield* howl.wait(9);
          } finally {
            log.push("ended");
          }
        },
      });
      return { Hurt, Howl, Burn: combat.effect({ seconds: 9, periodSeconds: 0.1, add: { health: -1 }, raises: Hurt }) };
    });
    const wolf = spawn(at(2, 0));
    world.onEvent(Hurt, ({ entity }) => log.push("hurt") && server.despawn(entity));
    wolf.activate(Howl, {});
    wolf.apply(Burn);
    frames(1);
    expect([log, world.find(wolf)]).toEqual([["hurt", "ended"], undefined]);
  });

  test("a game with no positions has abilities and cues", () => {
    const cards = abilitySystem({ attributes: { gold: { initial: 0 } } });
    const Seat = entity(cards.fields());
    const Chink = cards.cue();
    const Pay = cards.effect({ add: { gold: 2 }, cue: Chink });
    const Tax = cards.ability({ run: (tax) => tax.apply(Pay) });
    const net = simulate(defineGame(cards.define({ Seat, Chink, Pay, Tax })));
    const world = serveAbilities(net.server, cards);
    net.server.onJoin((peer) => world.of(net.server.spawn(Seat, {}, { owner: peer })).grant(Tax));
    const [ann, bob] = [1, 2].map(() => predictAbilities(net.join(), cards));
    const heard = [];
    bob.onCue(Chink, ({ magnitude }) => heard.push(magnitude));
    net.settle();
    ann.own.activate(Tax);
    net.settle();
    expect([bob.of(ann.own).attribute("gold"), heard]).toEqual([2, [2]]);
  });
});

describe("mistakes", () => {
  test.each([
    [(combat) => ({ Odd: combat.effect({ add: { helth: 1 } }) }), 'Odd: there is no attribute "helth"'],
    [
      (combat) => ({ Odd: combat.ability({ blockedBy: { any: ["State.Ded"] }, run() {} }) }),
      'Odd: there is no tag "State.Ded"',
    ],
    [(combat) => ({ Odd: combat.effect({ periodSeconds: 1 }) }), "Odd: periodSeconds needs seconds"],
    [() => ({ Odd: entity({ name: t.string() }) }), "Odd: to be an actor, it needs the ability system's fields()"],
  ])("in a definition throw at start-up and name it", (define, message) => {
    const { combat } = rules();
    expect(() => combat.define(define(combat))).toThrow(message);
  });

  test("an effect that is not listed and an amount that is no number say so, and an endless chain stops", () => {
    const { combat, world, hero, Odd, Echo } = scene((combat) => {
      const Echo = combat.event();
      const Loop = combat.ability({
        policy: "server-only",
        trigger: Echo,
        concurrent: true,
        run: (loop) => loop.raise(Echo),
      });
      return { Echo, Loop, Odd: combat.effect({ add: { power: () => Number.NaN } }) };
    });
    expect(() => hero.apply(combat.effect({}))).toThrow("list it in the ability system's define");
    expect(() => hero.apply(Odd)).toThrow("Odd: its amount of power: NaN");
    let echoes = 0;
    world.onEvent(Echo, () => echoes++);
    hero.raise(Echo);
    expect(echoes).toBe(33);
  });
});

test("an ability that ends takes away only its own hold of a stacking effect, and holds share the most stacks", () => {
  const base = rules();
  const Haste = base.combat.effect({ seconds: Infinity, maxStacks: 1, add: { power: 5 } });
  const [Short, Long] = [1, 3].map((seconds) =>
    base.combat.ability({
      *run(ability) {
        ability.hold(Haste);
        yield* ability.wait(seconds);
      },
    }),
  );
  const { spawn, frames } = duel(base, { Haste, Short, Long });
  const [twiceHeld, blessed] = [spawn(at(0, -2)), spawn(at(0, 2))];
  twiceHeld.activate(Long, {});
  blessed.apply(Haste);
  for (const actor of [twiceHeld, blessed]) actor.activate(Short, {});
  const seen = [0.5, 1.5, 2].map((seconds) => {
    frames(seconds);
    return [twiceHeld, blessed].map((actor) => `${actor.attribute("power")}/${actor.stacksOf(Haste)}`).join(" ");
  });
  expect(seen).toEqual(["15/1 15/1", "15/1 15/1", "10/0 15/1"]);
});

test("the cue of an effect that multiplies or overrides does not give away an attribute with a condition", () => {
  const base = rules();
  const Flash = base.combat.cue();
  const effects = {
    Jinx: base.combat.effect({ override: { luck: 0 }, cue: Flash }),
    Drain: base.combat.effect({ multiply: { mana: 0.5 }, cue: Flash }),
    Halve: base.combat.effect({ multiply: { health: 0.5 }, cue: Flash }),
    Charm: base.combat.effect({ add: { luck: 2 }, cue: Flash }),
  };
  const { abilities, spawn, frames } = duel(base, { Flash, ...effects });
  const [wolf, sizes] = [spawn(at(0, -2)), []];
  abilities.onCue(Flash, ({ magnitude }) => sizes.push(magnitude));
  for (const effect of Object.values(effects)) {
    wolf.apply(effect);
    frames(0.5);
  }
  expect(sizes).toEqual([undefined, undefined, 50, 2]);
});

test("abilities that start each other for ever keep no endless trail, and are still cancelled with the first", () => {
  const base = rules();
  const newest = {};
  const relay = (next) =>
    base.combat.ability({
      *run(ability) {
        newest.run = ability.run;
        yield* ability.wait(0.1);
        ability.activate(next());
      },
    });
  const [Left, Right] = [relay(() => Right), relay(() => Left)];
  const Stance = base.combat.ability({
    *run(stance) {
      stance.activate(Left);
      yield* stance.wait(Infinity);
    },
  });
  const { net, spawn } = duel(base, { Left, Right, Stance });
  const wolf = spawn(at(0, -2));
  wolf.activate(Stance, {});
  net.run(60);
  let kept = 0;
  for (let cause = newest.run; cause !== undefined; cause = cause.parent) kept++;
  wolf.cancel(Stance);
  expect(kept).toBeLessThan(110);
  expect([Left, Right].map((ability) => wolf.isRunning(ability))).toEqual([false, false]);
});
