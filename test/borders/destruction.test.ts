import { expect, test } from "vitest";
import { defineGame } from "wildwire";
import { createDestruction, Debris, destructible, destructibles, solidGrid } from "wildwire/destruction";
import { memorySave } from "wildwire/saves";
import { ball, box, flatGround, sameCells, Walker } from "../support/ruins.ts";
import { at, twoZones } from "./kits.ts";
import { ROUGH } from "./plains.ts";

const Wall = destructible(solidGrid([box(0.4, 4, 4)]));
const types = { Wall };
const game = defineGame({ entities: { Walker } }, destructibles(types));
const EAST = at(1, 0, 0);

/** A wall stands 3 m east of the border. */
async function border({ solid = false, ...options }: Parameters<typeof twoZones>[1] & { solid?: boolean } = {}) {
  const zones = twoZones(game, options);
  const physics = solid ? await Promise.all([zones.west, zones.east].map(flatGround)) : [];
  for (const each of physics) each.tiles.keepAround(() => [at(0, 0, 0)]);
  const [westward, eastward] = [zones.west, zones.east].map((server) => createDestruction(server, types));
  const wall = zones.east.spawn(Wall, { position: at(3, 0, 0) });
  function watch(zone: string) {
    const client = zones.join(zone, [zone === "west" ? -5 : 8, 0, 0]);
    const seen = createDestruction(client, types);
    return { seen, agrees: () => sameCells(seen.cellsOf(client.query(Wall)[0]), eastward.cellsOf(wall)) };
  }
  return { ...zones, physics, westward, eastward, wall, watch };
}

test("a hit from across a border is landed once by the wall's zone, and opens a hole on both sides", async () => {
  const { net, west, play, physics, westward, eastward, wall, watch } = await border({ solid: true, bus: ROUGH });
  const watchers = ["west", "east"].map(watch);
  const shooter = west.spawn(Walker, { position: at(-3, 0, 0) });
  const told: unknown[] = [];
  westward.onDamage(() => told.push("west"));
  eastward.onDamage(({ by }) => told.push(by === net.find("east", shooter)));
  play(2);
  const isSolid = () => physics[0].castRay(at(-1, 2, 0), EAST, 10) !== undefined;
  expect(isSolid()).toBe(true);
  westward.damage(ball(0.8, at(3, 2, 0)), { by: shooter });
  play(2);
  expect([told, isSolid(), westward.castRay(at(-1, 2, 0), EAST, 10)]).toEqual([[true], false, undefined]);
  expect(watchers.map(({ agrees, seen }) => [agrees(), seen.counts.repairs])).toEqual(Array(2).fill([true, 0]));
  westward.restore(net.find("west", wall) as typeof wall);
  play(2);
  expect([isSolid(), eastward.remainingOf(wall), watchers[0].agrees()]).toEqual([true, 1, true]);
});

test("a zone and its clients catch up with a wall that is damaged, also under steady fire", async () => {
  const { net, play, westward, eastward, wall, watch } = await border({ bus: ROUGH });
  const { agrees } = watch("west");
  let shots = 0;
  play(3, () => eastward.damage(ball(0.15, at(3, 0.5 + (++shots % 10) * 0.3, -1.5 + Math.floor(shots / 10) * 0.3))));
  play(1);
  expect(eastward.remainingOf(wall)).toBeLessThan(0.9);
  expect(sameCells(westward.cellsOf(net.find("west", wall) as typeof wall), eastward.cellsOf(wall))).toBe(true);
  expect(agrees()).toBe(true);
});

test("damage that a zone missed is made good", async () => {
  const disk = memorySave();
  const zones = await border({ setUp: (server, { name }) => name === "east" && disk.open(server) });
  const { net, play, westward, eastward, watch } = zones;
  const { seen } = watch("west");
  play(2);
  net.cut("west");
  eastward.damage(ball(0.8, at(3, 2, 0)));
  play(0.5);
  net.restart("east");
  createDestruction(net.server("east"), types);
  net.heal();
  play(4);
  for (const side of [westward, seen]) expect(side.castRay(at(-1, 2, 0), EAST, 10)).toBeUndefined();
});

test("debris is seen and solid from the other side, also by one who comes later", async () => {
  const { west, play, physics, eastward, watch } = await border({ solid: true });
  const early = watch("west");
  play(2);
  eastward.damage(box(1, 0.3, 5, at(3, 2, 0)));
  play(2);
  const late = watch("west");
  play(2);
  const pieces = west.query(Debris, { copies: true });
  expect(pieces.length).toBeGreaterThan(0);
  expect([early, late].map(({ seen }) => seen.counts.pieces)).toEqual([pieces.length, pieces.length]);
  expect(physics[0].overlap(ball(0.1, { ...pieces[0].position })).entities).toContain(pieces[0]);
});

test.each([3, 900])("a wall at x = %i takes its damage to its next zone, and into that one's save", async (x) => {
  const disks = { west: memorySave(), east: memorySave() };
  const zones = await border({ setUp: (server, { name }) => disks[name as "west"].open(server) });
  const { net, west, play, westward, eastward, wall } = zones;
  wall.position.x = x;
  play(1);
  eastward.damage(ball(0.8, at(x, 2, 0)));
  const left = eastward.remainingOf(wall);
  net.move(wall, "west", 0.1);
  play(3);
  expect([westward.remainingOf(west.query(Wall)[0]), eastward.remainingOf(wall)]).toEqual([left, left]);
  net.restart("west");
  net.stop("east");
  const next = net.server("west");
  expect(createDestruction(next, types).remainingOf(next.query(Wall)[0])).toBe(left);
  expect(disks.east.dump()).not.toContain("SavedDamage/");
});
