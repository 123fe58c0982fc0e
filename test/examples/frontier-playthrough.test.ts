// A new player's whole game, by keys and commands alone. It knows only what the hints and the compass tell.

import { expect, test } from "vitest";
import { getRow } from "wildwire";
import { defineBot, playBot } from "wildwire/bots";
import { cellTargets, createDestruction } from "wildwire/destruction";
import { simulate } from "wildwire/testing";
import { Body } from "../../examples/frontier/bots/body.ts";
import { chop, engage } from "../../examples/frontier/bots/chores.ts";
import script from "../../examples/frontier/bots/script.ts";
import { Dash, Heave, Wolf } from "../../examples/frontier/combat/shared.ts";
import { Boss } from "../../examples/frontier/creatures/shared.ts";
import { Build } from "../../examples/frontier/forest/shared.ts";
import { Fire, Masonry, WALLS } from "../../examples/frontier/fort/shared.ts";
import { game } from "../../examples/frontier/game.ts";
import { wayTo } from "../../examples/frontier/goals/guide.ts";
import { GOALS, Journal, nextGoal } from "../../examples/frontier/goals/shared.ts";
import { Items } from "../../examples/frontier/items/shared.ts";
import { metresBetween } from "../../examples/frontier/land/space.ts";
import { FORT } from "../../examples/frontier/land/terrain.ts";
import { BAG_SLOTS } from "../../examples/frontier/players/shared.ts";
import { canSpan, Pole, Wire } from "../../examples/frontier/power/shared.ts";
import { Buy, Sell, Shop } from "../../examples/frontier/shops/shared.ts";
import { smallWorld } from "./frontier-camp.ts";

const stackOf = ({ client }, name) => client.viewTarget.bag.find(({ item }) => item.name === name);
const nearest = (body, all) => all.toSorted((a, b) => metresBetween(body, a) - metresBetween(body, b))[0];
const plantAt = (body, way) => body.forest.near(way.position, 0.1)[0];
const shifted = ({ position: { x, y, z } }, east, up, south) => ({ x: x + east, y: y + up, z: z + south });

// The player can see where the walls are.
const [PAST_THE_YARD, BEFORE_THE_GATE, INSIDE_THE_GATE] = [
  [-30, -35],
  [0, -14],
  [0, -6],
].map(([east, south]) => ({ position: { x: FORT.x + east, y: 0, z: FORT.z + south } }));

function* hold(body, name) {
  body.hold(getRow(Items, name));
  yield* body.wait(0.4);
}

function* shoot(body, point, times) {
  for (let shot = 0; shot < times; shot++) {
    body.face(point);
    yield* body.wait(0.25);
    body.attack(point, Fire);
  }
}

/** One try at each goal, given where the compass points. */
const TRIES = {
  *fell(body, way) {
    yield* hold(body, "axe");
    yield* body.walkTo(way, 8, true);
    yield* chop(body, plantAt(body, way));
  },
  *gather(body, way) {
    yield* body.walkTo(way, 2, true);
    body.forest.gather(plantAt(body, way));
  },
  *build(body, way) {
    if ((stackOf(body, "wood")?.amount ?? 0) < 8) yield* TRIES.fell(body, way);
    else body.client.send(Build, { yaw: body.bot.random.between(-Math.PI, Math.PI) });
  },
  *sell(body, way) {
    yield* body.walkTo(way, 3, true);
    body.client.send(Sell, { shop: body.client.query(Shop)[0], uid: stackOf(body, "berries").uid, amount: 1 });
  },
  *wire(body, way) {
    yield* body.walkTo(way, 3, true);
    yield* hold(body, "wiringTool");
    const from = nearest(body, body.client.query(Pole));
    const to = body.client.query(Pole).find((pole) => !pole.isPowered && canSpan(from, pole));
    body.client.send(Wire, { from, to, isConnected: true });
  },
  *wolf(body, way) {
    yield* hold(body, "axe");
    yield* body.walkTo(way, 16, true);
    for (const _ of body.during(3)) {
      const wolves = body.client.query(Wolf).filter((wolf) => metresBetween(wolf, way) < 50);
      const wolf = nearest(
        body,
        wolves.filter((wolf) => !body.abilities.of(wolf).isDead),
      );
      if (wolf) engage(body, wolf);
      else body.press({});
      yield;
    }
  },
  *topple(body, way) {
    yield* hold(body, "gun");
    for (const place of [PAST_THE_YARD, BEFORE_THE_GATE]) yield* body.walkTo(place, 0.6, true);
    for (const up of [0.3, 1, 1.7]) for (const east of [-0.4, 0.4]) yield* shoot(body, shifted(way, east, up, -9.2), 1);
    yield* body.walkTo(INSIDE_THE_GATE, 0.8);
    for (const east of [1.3, -1.3])
      for (const south of [-1.3, 1.3])
        for (const aside of [0, 0.2, -0.2]) yield* shoot(body, shifted(way, east + aside, 1.1, south), 2);
    yield* body.wait(2);
  },
  *giant(body, way) {
    const [giant] = body.client.query(Boss);
    const foe = body.abilities.of(giant);
    for (const place of [INSIDE_THE_GATE, BEFORE_THE_GATE, PAST_THE_YARD]) yield* body.walkTo(place, 1.5, true);
    yield* body.walkTo(giant, 18, true);
    while (body.isAlive && !foe.isDead) {
      if (foe.playing?.timeline === Heave && metresBetween(body, giant) < 7) {
        body.face(giant.position);
        // Half a second to see the ring and react.
        yield* body.wait(0.5);
        const isNearLair = metresBetween(body, way) < 20;
        body.press({ forward: isNearLair ? -1 : 1, sprint: true });
        body.abilities.own.activate(Dash);
        yield* body.wait(0.8);
        body.press({});
      }
      yield* shoot(body, foe.centre, 1);
    }
  },
};

test("a new player among bots follows the compass through every goal, pays for it all, and never dies", async () => {
  const net = simulate(await smallWorld(), { roundTripMs: 80, loss: 0.02 });
  for (const index of [1, 3]) playBot(script, net.join(script.credentialsOf(index)), { index });
  const reached = [];
  const worst = { health: 100, stacks: 0 };

  function* play(body) {
    const { client, forest } = body;
    const goalNow = () => nextGoal(client.query(Journal)[0]?.deeds ?? new Map());
    yield* body.wait(1);
    for (let goal = goalNow(); goal !== undefined; goal = goalNow()) {
      const way = wayTo(goal, client, forest);
      expect(way, goal.title).toBeDefined();
      if (goal.needs && way !== goal.place) {
        yield* body.walkTo(way, 3, true);
        const [shop] = client.query(Shop);
        client.send(Buy, { shop, uid: shop.stock.find(({ item }) => item.name === goal.needs[0]).uid, amount: 1 });
      } else yield* TRIES[goal.deed](body, way);
      yield* body.wait(0.4);
      if (goalNow() !== goal) reached.push(goal.deed);
    }
  }

  const newcomer = defineBot(game, (client, bot) => {
    const body = new Body(client, bot);
    body.abilities.addTargets(Masonry, cellTargets(createDestruction(client, WALLS)));
    body.begin(play(body));
    bot.every(0.1, () => {
      worst.health = Math.min(worst.health, body.abilities.own?.attribute("health") ?? 100);
      worst.stacks = Math.max(worst.stacks, client.viewTarget?.bag.length ?? 0);
    });
  });
  const ada = net.join({ name: "Ada" });
  ada.onError((error) => expect.unreachable(error.stack));
  playBot(newcomer, ada);
  while (reached.length < GOALS.length && net.time < 300) net.run(1);

  expect(reached).toEqual(GOALS.map(({ deed }) => deed));
  expect(worst.health).toBeGreaterThan(0);
  expect(worst.stacks).toBeLessThan(BAG_SLOTS - 2);
});
