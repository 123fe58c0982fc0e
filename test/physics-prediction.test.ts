import { expect, test } from "vitest";
import { control, createServer, defineGame, drive, predict, predicted, Random, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { at, box, build, Crate, hills, Walker } from "./support/physics-world.ts";

const speed = () => t.float({ min: -9, max: 9, precision: 0.01 });
const Run = control(Walker, {
  input: { x: speed(), z: speed(), jump: t.bool() },
  predicts: ["position", "velocity", "grounded"],
});
const game = defineGame({ entities: { Walker, Crate } }, predicted({ Run }));
const stepWith =
  ({ character }) =>
  (walker, { x, z, jump }, seconds, { time }) =>
    character.move(walker, { x, z, jump: jump ? 5 : 0 }, seconds, time);

async function setUp(seed, level, start) {
  const server = createServer(game);
  // The server's tiles come in another order than the client's, and it has more of them.
  const onServer = await build(server, { ...level, tiles: { radiusMetres: 200 } });
  onServer.tiles.keepAround(() => [at(150, 0, -150)]);
  const driver = drive(server, Run, stepWith(onServer));
  const walker = server.spawn(Walker, { position: start });
  server.onJoin((peer) => {
    peer.viewTarget = walker;
    driver.give(peer, walker);
  });
  const net = simulate(server, { seed, roundTripMs: 150, jitterMs: 20, loss: 0.05 });
  const client = net.join();
  const onClient = await build(client, { ...level, tiles: { radiusMetres: 60, maxWorkPerUpdate: 1 } });
  const keys = { x: 0, z: 0, jump: false };
  const corrections = [];
  predict(client, Run, {
    step: stepWith(onClient),
    input: () => keys,
    onCorrection: ({ distance }) => corrections.push(distance),
  });
  function play(seconds) {
    for (let frame = 0; frame < seconds * 60; frame++) {
      net.run(1 / 60);
      client.frame();
    }
  }
  play(3);
  corrections.length = 0;
  return { server, walker, keys, play, noticeable: () => corrections.filter((metres) => !(metres <= 0.02)) };
}

function walls(tile) {
  const random = new Random(tile.id + 1);
  return Array.from({ length: 40 }, () => {
    const [x, z, half] = [tile.minX + 64 * random.next(), tile.minZ + 64 * random.next(), 3 * random.next()];
    const rotation = { x: 0, y: Math.sin(half), z: 0, w: Math.cos(half) };
    return { ...box(8, 0.5 + 5 * random.next(), 1, at(x, hills(x, z), z)), rotation };
  });
}

test.each([2, 3, 8, 10])(
  "a minute of running and jumping over hills and walls on a poor link needs at most one correction (seed %i)",
  { timeout: 60_000 },
  async (seed) => {
    const { walker, keys, play, noticeable } = await setUp(seed, { heightAt: hills, shapes: walls }, at(0, 8, 0));
    const random = new Random(seed);
    for (let turn = 0; turn < 120; turn++) {
      const heading = 4 * random.next() - 1.2;
      Object.assign(keys, { x: 8 * Math.cos(heading), z: 8 * Math.sin(heading), jump: random.next() < 0.3 });
      play(0.5);
      expect(walker.position.y).toBeGreaterThan(hills(walker.position.x, walker.position.z) - 0.3);
    }
    expect(Math.hypot(walker.position.x, walker.position.z)).toBeGreaterThan(64);
    expect(noticeable().length).toBeLessThanOrEqual(1);
  },
);

test("a minute of walking about on a moving platform on a poor link needs at most one correction", {
  timeout: 60_000,
}, async () => {
  const poseAt = (time) => ({
    position: at(20 * Math.sin(time / 6), 10 + 2 * Math.sin(time / 2), 0),
    rotation: { x: 0, y: Math.sin(time / 10), z: 0, w: Math.cos(time / 10) },
  });
  const { server, walker, keys, play, noticeable } = await setUp(
    1,
    { platforms: [{ shape: { box: at(30, 1, 30) }, poseAt }] },
    at(0, 12, 0),
  );
  for (let turn = 0; turn < 120; turn++) {
    Object.assign(keys, { x: 3 * Math.cos(turn), z: 3 * Math.sin(turn), jump: turn % 20 === 5 });
    play(0.5);
  }
  expect(walker.position.y - poseAt(server.time).position.y).toBeCloseTo(0.5, 1);
  expect(noticeable().length).toBeLessThanOrEqual(1);
});
