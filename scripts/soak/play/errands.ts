// Between them, these use every feature of Frontier.

import type { ClientEntity, EntityDefinition } from "wildwire";
import type { Doing } from "../../../examples/frontier/bots/body.ts";
import { chop, engage } from "../../../examples/frontier/bots/chores.ts";
import { Chest, Put, Take } from "../../../examples/frontier/chests/shared.ts";
import { Blight, Combo, Dash, Shoot, Wolf } from "../../../examples/frontier/combat/shared.ts";
import { Boss } from "../../../examples/frontier/creatures/shared.ts";
import { FARM_PLOTS, Farm, Harvest, Plant } from "../../../examples/frontier/farms/shared.ts";
import { Build, Call, HUT_WOOD } from "../../../examples/frontier/forest/shared.ts";
import { Fire, Throw } from "../../../examples/frontier/fort/shared.ts";
import type { Stack } from "../../../examples/frontier/items/shared.ts";
import { type Located, metresBetween, nearCamp } from "../../../examples/frontier/land/space.ts";
import { DEN, FORT, heightAt, WORLD_REACH_METRES } from "../../../examples/frontier/land/terrain.ts";
import { Eat } from "../../../examples/frontier/players/shared.ts";
import { Pole, Wire } from "../../../examples/frontier/power/shared.ts";
import { Buy, Sell, Shop } from "../../../examples/frontier/shops/shared.ts";
import { ClearWaypoint, SetWaypoint } from "../../../examples/frontier/waypoints/shared.ts";
import { ferryAt, YARD } from "../../../examples/frontier/yard/shared.ts";
import type { Settler } from "./settler.ts";

type Errand = (settler: Settler) => Doing;

const ground = ({ x, z }: { x: number; z: number }, east = 0, south = 0, up = 0): Located => ({
  position: { x: x + east, y: heightAt(x + east, z + south) + up, z: z + south },
});

/** Few, so that settlers meet at the same trees. */
const GROVES = [nearCamp(34, -44), nearCamp(-26, 46)].map((position) => ({ position }));
export const PIERS = [-1.3, 1.3].flatMap((east) => [-1.3, 1.3].map((south) => ({ east, south })));

/** Every client has these at any distance. The one that it goes to may have left by the time it is there. */
function* visit<D extends EntityDefinition>(settler: Settler, type: D): Doing<ClientEntity<D> | undefined> {
  const thing = settler.random.pick(settler.client.query(type));
  if (thing !== undefined) yield* settler.liftNear(thing as unknown as Located, 2.5);
  return thing;
}

function* deal(settler: Settler, stacks: () => Iterable<Stack> | undefined, send: (part: Stack) => void): Doing {
  for (let turn = 0; turn < 3; turn++) {
    const stack = settler.random.pick([...(stacks() ?? [])]);
    if (stack) send({ ...stack, amount: Math.ceil(settler.random.between(0.01, Math.min(stack.amount, 6))) });
    yield;
  }
}

function* fire(settler: Settler, { position }: Located, ability = Fire): Doing {
  settler.face(position);
  yield* settler.wait(0.2);
  settler.attack(position, ability);
}

function* roam(settler: Settler, seconds: number): Doing {
  const { random } = settler;
  settler.face(ground(settler.position, random.between(-9, 9), random.between(-9, 9)).position);
  for (const _ of settler.during(seconds)) {
    settler.press({ forward: 1, sprint: true, jump: random.chance(0.1), right: Number(random.chance(0.2)) });
    if (random.chance(0.1)) settler.abilities.own?.activate(Dash);
    yield;
  }
  settler.press({});
}

const ERRANDS: Readonly<Record<string, Errand>> = {
  *rummage(settler) {
    const { client } = settler;
    const chest = yield* visit(settler, Chest);
    yield* deal(
      settler,
      () => chest?.contents,
      ({ uid, amount }) => client.send(Take, { chest, uid, amount }),
    );
    yield* deal(
      settler,
      () => settler.bag,
      ({ uid, amount }) => client.send(Put, { chest, uid, amount }),
    );
  },
  *trade(settler) {
    const { client } = settler;
    const shop = yield* visit(settler, Shop);
    yield* deal(
      settler,
      () => settler.bag,
      ({ uid, amount }) => client.send(Sell, { shop, uid, amount }),
    );
    yield* deal(
      settler,
      () => shop?.stock,
      ({ uid }) => client.send(Buy, { shop, uid, amount: 1 }),
    );
  },
  *farm(settler) {
    yield* settler.obtain("onion", 4);
    const farm = yield* visit(settler, Farm);
    for (let plot = 0; plot < FARM_PLOTS; plot++) {
      const seed = settler.stackOf("onion");
      if (farm?.crops?.has(plot)) settler.client.send(Harvest, { farm, plot });
      else if (seed) settler.client.send(Plant, { farm, plot, uid: seed.uid });
      yield;
    }
  },
  *rewire(settler) {
    const { client, random } = settler;
    yield* settler.wield("wiringTool");
    const from = yield* visit(settler, Pole);
    for (const to of client.query(Pole)) client.send(Wire, { from, to, isConnected: random.chance(0.6) });
    // So that a calm often finds someone who sees wires.
    yield* settler.wait(3);
  },
  *fell(settler) {
    yield* settler.wield("axe");
    yield* settler.liftNear(settler.random.pick(GROVES), 3);
    const nearby = settler.forest.near(settler.position, 25);
    const tree = nearby.find(({ kind }) => kind.tag === "Tree");
    if (tree) yield* chop(settler, tree);
    const pickable = nearby.find(({ kind }) => kind.gatherable);
    if (pickable && (yield* settler.walkTo(pickable, 2, true))) settler.forest.gather(pickable);
  },
  *settle(settler) {
    const { client, random } = settler;
    yield* settler.obtain("wood", HUT_WOOD);
    yield* settler.liftNear(random.pick(GROVES), random.between(0, 20));
    client.send(Call, { role: random.pick(["harvester", "partner"] as const) });
    for (let yaw = -3; yaw < 3; yaw++) client.send(Build, { yaw });
    yield* settler.wait(1);
  },
  *hunt(settler) {
    const { client, abilities, random } = settler;
    const hasBow = random.chance(0.4);
    yield* settler.wield(hasBow ? "bow" : "axe");
    yield* settler.liftNear(ground(DEN), 7);
    for (const seconds of settler.during(4)) {
      const [wolf] = client
        .query(Wolf)
        .filter((wolf) => !abilities.of(wolf).isDead && metresBetween(settler, wolf) < 30)
        .sort((a, b) => metresBetween(settler, a) - metresBetween(settler, b));
      if (wolf === undefined) break;
      if (seconds === 0) settler.attack(wolf.position, Blight);
      else if (abilities.own?.aiming) abilities.own.confirm();
      else if (hasBow) settler.attack(abilities.of(wolf).centre ?? wolf.position, Shoot);
      else engage(settler, wolf);
      yield;
    }
    settler.press({});
    abilities.own?.dismiss();
    yield* settler.wield("berries", 2);
    client.send(Eat);
  },
  *provoke(settler) {
    yield* settler.wield("axe");
    const giant = yield* visit(settler, Boss);
    for (const _ of settler.during(3)) {
      if (giant) settler.attack(giant.position, Combo);
      yield;
    }
  },
  *undermine(settler) {
    yield* settler.wield("gun");
    const { east, south } = settler.random.pick(PIERS);
    yield* settler.liftTo(ground(FORT, east + 3 * south, south - 3 * east, 0.1));
    for (const aside of [1, 1, 1.2, 0.8]) yield* fire(settler, ground(FORT, east * aside, south * aside, 1.1));
  },
  *bombard(settler) {
    yield* settler.wield("grenade", 2);
    const isInside = settler.random.chance(0.6);
    yield* settler.liftNear(ground(FORT), isInside ? 6 : 16);
    for (let lob = 0; lob < 2; lob++) {
      const { east, south } = settler.random.pick(PIERS);
      yield* fire(settler, ground(FORT, east, south, 0.5), Throw);
      yield* settler.wait(0.9);
    }
  },
  *ride(settler) {
    yield* settler.wield("gun");
    const deck = (east: number, up: number): Located => {
      const { x, y, z } = ferryAt(settler.client.predictedTime).position;
      return { position: { x: x + east, y: y + up, z } };
    };
    yield* settler.liftTo(deck(-0.5, 0.4));
    for (let shot = 0; shot < 3; shot++) yield* fire(settler, deck(1.4, settler.random.between(0.4, 2)));
    yield* settler.liftTo(ground(YARD, -6, 0, 0.1));
    yield* settler.walkTo(ground(YARD, -2, 0), 0.5);
  },
  /** To anywhere on the island, or to about where the camp comes into view. */
  *explore(settler) {
    const { client, random } = settler;
    const isFar = random.chance(0.5);
    const metres = isFar ? random.between(0, WORLD_REACH_METRES - 50) : random.between(130, 190);
    yield* settler.liftNear({ position: isFar ? { x: 0, y: 0, z: 0 } : nearCamp(0, 0) }, metres);
    client.send(random.chance(0.7) ? SetWaypoint : ClearWaypoint);
    yield* roam(settler, 3);
  },
  *mingle(settler) {
    yield* settler.liftNear({ position: nearCamp(2, -14) }, settler.random.between(0, 15));
    settler.say(`It is ${settler.bot.time.toFixed(1)} by my watch`);
    yield* roam(settler, 1.5);
  },
};

/** Runs all the errands again and again, each time in another order. It stands still while `isResting`. */
export function* live(settler: Settler, isResting: () => boolean = () => false): Doing {
  for (const left: Errand[] = []; ; ) {
    if (left.length === 0) left.push(...Object.values(ERRANDS));
    const [errand] = left.splice(Math.floor(settler.random.between(0, left.length)), 1);
    for (const _ of errand(settler)) {
      while (isResting()) {
        settler.press({});
        yield;
      }
      yield;
    }
  }
}
