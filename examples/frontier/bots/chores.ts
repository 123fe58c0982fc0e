// Bots leave berries, the shop, the poles, the fort and the giant to people, and keep off what someone else is near.

import type { ClientEntity } from "wildwire";
import { Combo, Wolf } from "../combat/shared.ts";
import type { Plant } from "../forest/shared.ts";
import { type Located, metresBetween, nearCamp } from "../land/space.ts";
import { CAMP, DEN } from "../land/terrain.ts";
import { Player } from "../players/shared.ts";
import type { Body, Doing } from "./body.ts";

/** It returns something that the bot could say about it. */
export type Chore = (body: Body) => Doing<string | undefined>;

export const BOT_LABEL = "(bot)";

const at = (east: number, south: number): Located => ({ position: nearCamp(east, south) });

/** Nothing solid lies on the straight line from here to any of the places below. */
export const CAMPFIRE = at(-1.5, -7);
const SIGHTS = [
  { ...at(8, -14), remark: "The trading post pays best for berries." },
  { ...at(-4, -21), remark: "Somebody ought to wire up these lamps." },
  { ...at(36, 42), remark: "That tower stands on just four piers." },
  { ...at(5, -36), remark: "The giant is peaceful until you hit it. I won't." },
];
const GROVES = [at(26, -36), at(-22, 40), at(16, 42)];
const THE_DEN = at(DEN.x - CAMP.x, DEN.z - CAMP.z);
const OUTSIDE_DEN = at(DEN.x - CAMP.x, DEN.z - CAMP.z - 24);

const AXE_METRES = 1.8;
const ELBOW_ROOM_METRES = 12;
/** Most of the way to the camp. */
const HUNTING_ROOM_METRES = 45;
const FLEEING_HEALTH = 45;

/** A person gets all of `metres` to themselves, and another bot only elbow room. */
function isAnyoneNear({ client }: Body, place: Located, metres: number): boolean {
  const roomOf = (name: string): number => (name.endsWith(BOT_LABEL) ? ELBOW_ROOM_METRES : metres);
  return client.query(Player).some((player) => !player.owned && metresBetween(player, place) < roomOf(player.name));
}

export function* stroll(body: Body): Doing<string | undefined> {
  const sight = body.bot.random.pick(SIGHTS);
  if (!(yield* body.walkTo(sight, body.bot.random.between(1.5, 4)))) return undefined;
  yield* body.wait(body.bot.random.between(2, 5));
  return sight.remark;
}

/** Returns whether the tree has fallen. */
export function* chop(body: Body, tree: Plant): Doing<boolean> {
  if (!(yield* body.walkTo(tree, AXE_METRES))) return false;
  for (const _ of body.during(6)) {
    if (body.forest.isFelled(tree)) return true;
    body.attack(tree.position, Combo);
    yield;
  }
  return false;
}

export function* fellTree(body: Body): Doing<string | undefined> {
  yield* body.walkTo(body.bot.random.pick(GROVES), 5);
  const tree = body.forest
    .near(body.position, 25)
    .find((plant) => plant.kind.tag === "Tree" && !isAnyoneNear(body, plant, ELBOW_ROOM_METRES));
  return tree && (yield* chop(body, tree)) ? "Timber!" : undefined;
}

/** One moment of a fight: it closes in on the wolf, or swings at it. */
export function engage(body: Body, wolf: ClientEntity<typeof Wolf>): void {
  const isInReach = metresBetween(body, wolf) < AXE_METRES + 0.8;
  body.press({ forward: Number(!isInReach) });
  if (isInReach) body.attack(wolf.position, Combo);
  else body.face(wolf.position);
}

/** It stops at the first kill, and only takes on a whole pack, so whoever comes next still finds wolves. */
export function* huntWolf(body: Body): Doing<string | undefined> {
  const pack = body.client.query(Wolf).filter((wolf) => metresBetween(wolf, THE_DEN) < HUNTING_ROOM_METRES);
  const hasLoss = (): boolean => pack.some((wolf) => !wolf.alive || body.abilities.of(wolf).isDead);
  const shouldLeave = (): boolean => hasLoss() || isAnyoneNear(body, THE_DEN, HUNTING_ROOM_METRES);
  if (pack.length === 0 || shouldLeave()) return undefined;

  yield* body.walkTo(OUTSIDE_DEN, 3);
  let hasFought = false;
  for (const _ of body.during(15)) {
    if (shouldLeave() || (body.abilities.own?.attribute("health") ?? 0) < FLEEING_HEALTH) break;
    engage(body, pack.toSorted((a, b) => metresBetween(body, a) - metresBetween(body, b))[0]);
    hasFought = true;
    yield;
  }
  const hasKilled = hasFought && hasLoss();
  yield* body.walkTo(CAMPFIRE, 6, true);
  return hasKilled ? "One wolf less. Keep swinging: the third blow is the big one." : undefined;
}
