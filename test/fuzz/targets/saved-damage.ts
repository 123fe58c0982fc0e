// Saves whose records of damage are changed. Each is refused, or loads as the same cells every time and plays on.

import assert from "node:assert/strict";
import { createServer, defineGame, Random } from "wildwire";
import { createDestruction, destructible, destructibles, solidGrid } from "wildwire/destruction";
import { memorySave } from "wildwire/saves";
import { at, ball, box, sameCells } from "../../support/ruins.ts";
import { below, mutate } from "../mutate.ts";

export const shortSeeds = 3;
export const reaches = ["refused", "loaded", "made whole"];

const SAVES_PER_SEED = 20;
const types = { Keep: destructible(solidGrid(box(3.5, 2.1, 0.9))) };
const game = defineGame(destructibles(types));
const { SavedDamage } = destructibles(types).mirroredSets;

/** Runs `use` on a server that has the save open, and then closes it. */
function session(disk, use) {
  const server = createServer(game);
  disk.open(server);
  try {
    return use(server);
  } finally {
    server.close();
  }
}

function forgedSave(random) {
  const disk = memorySave();
  session(disk, (server) => {
    const destruction = createDestruction(server, types);
    server.spawn(types.Keep);
    for (let hit = 0; hit < 6; hit++)
      destruction.damage(ball(0.3, at(random.between(-1.7, 1.7), random.between(1, 2), 0)));
    server.step();
  });
  session(disk, (server) => {
    const section = server.mirroredSet(SavedDamage, server.sectionsOf(SavedDamage)[0]);
    do {
      const [key, bytes] = random.pick([...section]);
      const changed = random.chance(0.8) ? mutate(bytes, random).slice(0, 1024) : bytes;
      section.set(random.chance(0.7) ? key : below(random, random.pick([16, 2 ** 20])) - 1, changed);
    } while (random.chance(0.3));
    server.step();
  });
  return disk;
}

function load(disk, options) {
  return session(disk, (server) => {
    const destruction = createDestruction(server, types, options);
    const [keep] = server.query(types.Keep);
    do server.step();
    while (!destruction.isSettled);
    const cells = destruction.cellsOf(keep);
    assert.ok(Math.abs(destruction.remainingOf(keep) - cells.count / types.Keep.grid.count) < 1e-9);
    return cells;
  });
}

export function run(seed, count) {
  const random = new Random(seed);
  for (let i = 0; i < SAVES_PER_SEED; i++) {
    const disk = forgedSave(random);
    let cells: ReturnType<typeof load>;
    try {
      cells = load(disk);
    } catch (error) {
      assert.match(error.message, /^Keep: .*restoreChanged/);
      count("refused");
      assert.equal(load(disk, { restoreChanged: true }), types.Keep.grid);
      count("made whole");
      continue;
    }
    assert.notEqual(cells, types.Keep.grid, "The damage was dropped without a word");
    assert.ok(sameCells(load(disk), cells));
    count("loaded");
  }
}
