import { expect, test } from "vitest";
import { defineGame, entity, t } from "wildwire";
import { flatGround } from "../support/ruins.ts";
import { at, twoZones } from "./kits.ts";

const Crate = entity({ position: t.position(), rotation: t.quaternion() });
const Hut = entity({ position: t.position() });
const EAST = at(1, 0, 0);

async function yard() {
  const zones = twoZones(defineGame({ entities: { Crate, Hut } }));
  const [westward, eastward] = await Promise.all([zones.west, zones.east].map(flatGround));
  for (const physics of [westward, eastward]) {
    physics.addBodies(Crate, { shape: { box: at(1, 1, 1) }, friction: 0 });
    physics.addObstacles(Hut, { box: at(2, 2, 2) });
    physics.tiles.keepAround(() => [at(0, 0, 0)]);
  }
  zones.play(1);
  return { ...zones, westward, eastward };
}

test("another zone's obstacles and bodies are solid, and follow their originals", async () => {
  const { east, westward, play } = await yard();
  const hut = east.spawn(Hut, { position: at(5, 1, 10) });
  const crate = east.spawn(Crate, { position: at(5, 3, 0) });
  play(2);
  const metres = () => [0, 10].map((z) => westward.castRay(at(-1, 0.5, z), EAST, 20)?.point.x.toFixed(1));
  expect([metres(), westward.counts.bodies]).toEqual([["4.5", "4.0"], 0]);
  east.despawn(hut);
  east.despawn(crate);
  play(0.2);
  expect(metres()).toEqual([undefined, undefined]);
});

test("a push on a copy moves its original", async () => {
  const { net, east, westward, eastward, play } = await yard();
  const crate = east.spawn(Crate, { position: at(5, 0.5, 0) });
  play(1);
  westward.push(net.find("west", crate) as typeof crate, at(0, 100, 0));
  play(0.1);
  expect(eastward.velocityOf(crate).y).toBeGreaterThan(3);
});

test("a body keeps its speed through a handoff", async () => {
  const { net, west, east, westward, eastward, play } = await yard();
  const crate = west.spawn(Crate, { position: at(-2, 20, 0) });
  westward.push(crate, at(200, 0, 0));
  play(0.3);
  net.move(crate, "east", 0.1);
  play(0.2);
  expect(eastward.velocityOf(east.query(Crate)[0]).x).toBeCloseTo(10);
  expect([westward.counts.bodies, eastward.counts.bodies]).toEqual([0, 1]);
});
