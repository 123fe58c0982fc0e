// .cells files that are damaged, mostly under a valid length and checksum. One that is accepted must be fit to play with.

import assert from "node:assert/strict";
import { createServer, defineGame, Random } from "wildwire";
import {
  boxesOf,
  type CellGrid,
  createDestruction,
  destructible,
  destructibles,
  readGrid,
  solidGrid,
  writeGrid,
} from "wildwire/destruction";
import { at, ball, box } from "../../support/ruins.ts";
import { mutate } from "../mutate.ts";

export const shortSeeds = 4;
export const reaches = ["refused", "read", "hit"];

const FILES_PER_SEED = 300;

function seal(file) {
  if (file.length < 56) return file;
  const header = new DataView(file.buffer);
  header.setUint32(12, file.length, true);
  const mixed = (sum, byte, i) => (i >= 48 && i < 52 ? sum : Math.imul(sum ^ byte, 0x01000193));
  header.setInt32(48, file.reduce(mixed, 0x811c9dc5 | 0), true);
  return file;
}

function playWith(grid, count) {
  assert.equal(readGrid(writeGrid(grid)).hash, grid.hash);
  assert.equal(boxesOf(grid).length === 0, grid.count === 0);
  if (grid.count === 0) return;
  const types = { Thing: destructible(grid) };
  const server = createServer(defineGame(destructibles(types)));
  const destruction = createDestruction(server, types);
  const thing = server.spawn(types.Thing);
  const [damage] = destruction.damage(ball(8 * grid.cellMetres, grid.origin));
  assert.equal(destruction.cellsOf(thing).count, grid.count - (damage?.removedCells ?? 0));
  if (damage) count("hit");
  server.close();
}

export function run(seed, count) {
  const random = new Random(seed);
  const side = () => random.between(0.1, 2);
  const solids = ["stone", random.pick(["stone", "wood", "é"])].map((material) =>
    box(2 * side(), side(), side(), at(side(), 0, 0), { material }),
  );
  const file = writeGrid(solidGrid(solids, { cellMetres: random.pick([0.1, 0.3]) }));
  for (let i = 0; i < FILES_PER_SEED; i++) {
    const changed = mutate(file, random);
    let grid: CellGrid;
    try {
      grid = readGrid(random.chance(0.9) ? seal(changed) : changed, "a.cells");
    } catch (error) {
      assert.match(error.message, /^a\.cells: (it|its|size|cellMetres|origin|materialNames|A grid)\b/);
      count("refused");
      continue;
    }
    count("read");
    playWith(grid, count);
  }
}
