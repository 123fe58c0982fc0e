import { expect, test } from "vitest";
import { at, box, Crate, DOWN, hills, STILL, stage } from "./support/physics-world.ts";

const EAST = { x: 4, z: 0 };
const ramp = (degrees) => (x) => Math.max(0, x - 12) * Math.tan((degrees * Math.PI) / 180);

test("a character lands on the terrain and stays where it landed", async () => {
  const { walker, go } = await stage({ heightAt: hills, start: at(10, hills(10, 10) + 1, 10) });
  const landed = { ...walker.position };
  expect(walker.grounded).toBe(true);
  expect(Math.abs(landed.y - hills(landed.x, landed.z))).toBeLessThan(0.1);
  go(STILL, 5);
  for (const axis of "xyz") expect(walker.position[axis]).toBeCloseTo(landed[axis], 2);
});

test("a character put at the ground's height on a slope does not fall through", async () => {
  const { walker } = await stage({ heightAt: ramp(40), start: at(20, ramp(40)(20), 10) });
  expect(walker.grounded).toBe(true);
  expect(walker.position.y).toBeGreaterThan(ramp(40)(walker.position.x));
});

test("a running character keeps to the ground and never stalls, over hills and the edges of tiles", async () => {
  const { walker, go } = await stage({ heightAt: hills, start: at(10, hills(10, 10), 10) });
  go({ x: 7, z: 3 }, 30, () => {
    expect(walker.grounded).toBe(true);
    expect(walker.velocity.x).toBeGreaterThan(3);
  });
});

test("a character on flat ground goes at the speed that it wants", async () => {
  const { walker, go } = await stage();
  go(EAST, 20, () => expect(walker.velocity.x).toBeCloseTo(4, 1));
});

test("a character climbs a gentle slope, but not a steep one even by jumping", async () => {
  const gentle = await stage({ heightAt: ramp(35) });
  gentle.go(EAST, 4);
  expect(gentle.walker.position.y).toBeGreaterThan(5);
  for (const degrees of [55, 65, 80]) {
    for (const jump of [0, 5]) {
      const { go, walker } = await stage({ heightAt: ramp(degrees) });
      go({ ...EAST, jump }, 20, () => expect(walker.position.y, `${degrees}°, jump ${jump}`).toBeLessThan(2.5));
    }
  }
});

test.each([51, 65, 80])("pressing against a slope of %i° never edges a character up it", async (degrees) => {
  const { go, walker } = await stage({ heightAt: ramp(degrees) });
  go({ x: 4, z: 1 }, 10, () => expect(walker.position.y).toBeLessThan(0.02));
});

test("a slope just within the limit is climbed", async () => {
  const { go, walker } = await stage({ heightAt: ramp(49) });
  go(EAST, 4);
  expect(walker.position.y).toBeGreaterThan(5);
});

test.each([
  [0.5, 0.3, 0.3],
  [4, 0.39, 0.39],
  [4, 0.55, 0],
])("at %f m/s, a step of %f m leaves a character at %f m", async (x, step, height) => {
  const { go, walker } = await stage({ shapes: [box(40, 2 * step, 40, at(31, 0, 10))] });
  go({ x, z: x / 3 }, 5);
  expect(walker.position.y).toBeCloseTo(height, 1);
});

test.each([5, 20, 50, 200])("at %i m/s a character passes through neither a thin wall nor a thin floor", async (x) => {
  const shapes = [box(0.01, 40, 9, at(20, 0, 10)), box(9, 0.01, 9, at(18, 5, 10))];
  const { go, walker } = await stage({ shapes });
  go({ x, z: 0 }, 3);
  expect(walker.position.x).toBeCloseTo(19.62, 1);
  go({ ...STILL, y: x }, 2);
  expect(walker.position.y).toBeCloseTo(3.15, 1);
  go({ ...STILL, y: -x }, 2);
  expect(walker.position.y).toBeCloseTo(0, 1);
});

test("a character walks up a low step and is stopped by a high one", async () => {
  const { walker, go } = await stage({ shapes: [box(4, 0.6, 4, at(14, 0, 10)), box(2, 2, 4, at(16, 0, 10))] });
  go(EAST, 3);
  expect(walker.position.y).toBeCloseTo(0.3, 1);
  expect(walker.position.x).toBeCloseTo(15 - 0.37, 1);
});

test("a character slides along a wall", async () => {
  const { walker, go } = await stage({ shapes: [box(1, 6, 40, at(12, 0, 20))] });
  go({ x: 3, z: 3 }, 3);
  expect(walker.position.x).toBeLessThan(11.5);
  expect(walker.position.z).toBeCloseTo(19, 0);
});

test("a jump reaches the height that its speed gives, and cannot be repeated in the air", async () => {
  const { walker, go } = await stage();
  let top = 0;
  go({ ...STILL, jump: 5 }, 0.9, () => {
    top = Math.max(top, walker.position.y);
  });
  expect(top).toBeCloseTo(25 / (2 * 9.81), 1);
  go(STILL, 0.3);
  expect(walker.grounded).toBe(true);
});

test("a ceiling ends a jump", async () => {
  const { walker, go } = await stage({ shapes: [box(4, 1, 4, at(10, 2.7, 10))] });
  go({ ...STILL, jump: 8 }, 0.2);
  go(STILL, 0.3);
  expect(walker.grounded).toBe(true);
});

test("a vertical speed replaces gravity", async () => {
  const { walker, go } = await stage();
  go({ ...STILL, y: 1 }, 2);
  go({ ...STILL, y: 0 }, 2);
  expect(walker.position.y).toBeCloseTo(2, 1);
});

test("a character waits in the air for a tile that is still loading, and then lands on it", async () => {
  const { promise, resolve } = Promise.withResolvers();
  const { walker, go } = await stage({ start: at(10, 5, 10), tiles: { radiusMetres: 9 }, shapes: () => promise });
  expect(walker.position.y).toBe(5);
  resolve([box(4, 2, 4, at(10, 1, 10))]);
  await promise;
  go(STILL, 2);
  expect(walker.position.y).toBeCloseTo(2, 1);
});

test("a character stops short of a tile that is still loading, and can turn back", async () => {
  const { walker, go } = await stage({
    shapes: (tile) => (tile.column === 1 && tile.row === 0 ? new Promise(() => {}) : []),
  });
  go({ x: 9, z: 0 }, 10);
  expect(walker.position.x).toBeCloseTo(56, 0);
  go({ x: -9, z: 0 }, 1);
  expect(walker.position.x).toBeLessThan(48);
});

test("a character cannot leave the world", async () => {
  const { walker, go } = await stage({ start: at(1015, 0, 10) });
  go(EAST, 5);
  expect(walker.position.x).toBeCloseTo(1024, 0);
  expect(walker.grounded).toBe(true);
});

const turning = (time) => ({ x: 0, y: Math.sin(time / 4), z: 0, w: Math.cos(time / 4) });
const ferry = {
  shape: { box: at(12, 0.5, 12) },
  poseAt: (time) => {
    const since = Math.max(0, time - 2);
    return { position: at(10 + 5 * since, 4 + 2 * Math.sin(since), 10), rotation: turning(since) };
  },
};

test("a platform that travels, rises, sinks and turns carries a character on one spot", async () => {
  const { walker, go, server } = await stage({ platforms: [ferry], start: at(13, 4.3, 10) });
  go(STILL, 20, () => {
    const { position } = ferry.poseAt(server.time);
    const angle = Math.max(0, server.time - 2) / 2;
    expect(walker.grounded).toBe(true);
    expect(walker.position.x - position.x).toBeCloseTo(3 * Math.cos(angle), 1);
    expect(walker.position.z - position.z).toBeCloseTo(-3 * Math.sin(angle), 1);
    expect(walker.position.y - position.y).toBeCloseTo(0.25, 1);
  });
});

test("a platform shoves a character that stands in its way", async () => {
  const ram = { shape: { box: at(2, 4, 6) }, poseAt: (time) => ({ position: at(2 * time, 1, 10) }) };
  const { walker, go, server } = await stage({ platforms: [ram] });
  go(STILL, 8);
  expect(walker.position.x).toBeCloseTo(2 * server.time + 1.37, 0);
  expect(walker.position.y).toBeCloseTo(0, 1);
});

test("replaying moves from an earlier state gives exactly the same result, whatever was asked in between", async () => {
  const { walker, go, server, character, physics } = await stage({ platforms: [ferry], start: at(13, 4.3, 10) });
  go(STILL, 2);
  const { position, velocity, grounded } = walker;
  const replay = () => {
    const state = { position: { ...position }, velocity: { ...velocity }, grounded };
    for (let step = 1; step <= 90; step++)
      character.move(state, { x: 1, z: 2, jump: step === 20 ? 4 : 0 }, 1 / 30, server.time + step / 30);
    return state;
  };
  const first = replay();
  physics.castRay(at(0, 9, 0), DOWN, 20, { time: 500 });
  expect(replay()).toEqual(first);
});

test("a character pushes a crate along", async () => {
  const { walker, go, server } = await stage();
  const crate = server.spawn(Crate, { position: at(12, 0.5, 10) });
  go(STILL, 4);
  go({ x: 2, z: 0 }, 3);
  expect(crate.position.x).toBeGreaterThan(14);
  expect(walker.position.x).toBeGreaterThan(13);
});

test("a motion that is not a number is refused before it reaches Rapier", async () => {
  const { walker, character } = await stage();
  expect(() => character.move(walker, { x: Number.NaN, z: 0 }, 1 / 30, 0)).toThrow(/motion: expected/);
});
