import { expect, test, vi } from "vitest";
import { at, box, build, Crate, hills, STILL, stage } from "./support/physics-world.ts";
import { countRetained } from "./support/retained.ts";

// Rapier does not export its memory, so it is picked up as it is made.
const instantiate = vi.spyOn(WebAssembly, "instantiate");
const rapierBytes = async () => (await instantiate.mock.results.at(-1).value).instance.exports.memory.buffer.byteLength;

function shapes({ minX, minZ }) {
  const vertices = Array.from({ length: 900 }, (_, index) => ((index * 7) % 5) + (index % 11) / 11);
  return [
    ...Array.from({ length: 40 }, (_, index) => box(1, 30, 1, at(minX + index * 1.5, 0, minZ + 40))),
    { mesh: { vertices, indices: Array.from({ length: 300 }, (_, index) => index) }, position: at(minX, 0, minZ + 50) },
  ];
}

test("what both sides retain stays flat on a walk across the whole world", { timeout: 120_000 }, async () => {
  const level = { heightAt: hills, shapes };
  const world = await stage({ ...level, start: at(-1020, 9, 10) });
  const { server, client, walker, go } = world;
  const sides = [world, await build(client, level)];
  for (let x = -1000; x < 1000; x += 32) server.spawn(Crate, { position: at(x, 12, 25) });
  const samples = [];
  for (let x = -640; x <= 768; x += 128) {
    while (walker.position.x < x) go({ x: 15, z: 0 }, 0.1, () => expect(walker.position.y).toBeGreaterThan(-9));
    samples.push([
      ...sides.flatMap(({ tiles, physics }) => [
        tiles.loaded.length,
        physics.counts.colliders,
        countRetained([tiles, physics]),
      ]),
      await rapierBytes(),
    ]);
  }
  go({ x: 15, z: 0 }, 25);
  expect(walker.position.x).toBeGreaterThan(1020);
  for (const [index, early] of samples[2].entries()) {
    expect(early).toBeGreaterThan(20);
    expect(Math.max(...samples.slice(2).map((sample) => sample[index])), `figure ${index}`).toBeLessThan(1.1 * early);
  }
});

test("thousands of bodies that come and go leave nothing behind on either side", { timeout: 60_000 }, async () => {
  const { server, client, go, physics } = await stage();
  const sides = [physics, (await build(client)).physics];
  async function churn(rounds) {
    for (let round = 0; round < rounds; round++) {
      const crates = Array.from({ length: 100 }, (_, index) =>
        server.spawn(Crate, { position: at(index - 50, 0.5, 20 + 2 * (index % 2)) }),
      );
      go(STILL, 0.1);
      for (const crate of crates) server.despawn(crate);
      go(STILL, 0.1);
    }
    return [...sides.map(({ counts }) => counts), await rapierBytes()];
  }
  expect(await churn(10)).toEqual(await churn(60));
});
