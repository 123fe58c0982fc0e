import { expect, test } from "vitest";
import { place, t } from "wildwire";
import { destructible, destructibles, solidGrid } from "wildwire/destruction";
import { memorySave } from "wildwire/saves";
import { at, ball, box, ruins, sameCells } from "../support/ruins.ts";

const grid = solidGrid(box(4, 6, 2));
const Keep = destructible(grid, { fields: { banner: t.string() } });
const open = (disk, types = { Keep }, more = {}) => ruins(types, { before: (server) => disk.open(server), ...more });

test("damage comes back after a restart, to the last hit, and reaches a client that rejoins", async () => {
  const disk = memorySave();
  const first = await open(disk);
  const [keep] = ["red", "blue"].map((banner, i) => first.server.spawn(Keep, { banner, position: at(10 * i, 0, 0) }));
  const player = await first.join({ reconnect: true });
  first.run(2, (tick) => first.destruction.damage(ball(0.3, at((tick % 7) / 2 - 1.5, tick / 11, 1))));
  first.destruction.damage(ball(0.5, at(0, 6, 0)));
  const cells = first.destruction.cellsOf(keep);
  first.server.close(undefined, { restart: true });

  const { server, destruction } = await open(disk);
  const [red, blue] = ["red", "blue"].map((banner) => server.query(Keep).find((each) => each.banner === banner));
  expect(sameCells(destruction.cellsOf(red), cells)).toBe(true);
  expect(destruction.cellsOf(blue) === grid).toBe(true);
  first.net.restart(server);
  first.run(10);
  expect(player.shown("standing")).toHaveLength(2);
  expect(sameCells(player.cellsOf(red), destruction.cellsOf(red))).toBe(true);
});

test("damage that an autosave has taken outlives a crash", async () => {
  const disk = memorySave();
  const first = await open(disk);
  const keep = first.server.spawn(Keep);
  for (const y of [2, 4]) {
    first.destruction.damage(ball(0.5, at(0, y, 1)));
    first.run(3);
  }
  const cells = first.destruction.cellsOf(keep);
  disk.crash();
  const { server, destruction } = await open(disk);
  expect(sameCells(destruction.cellsOf(server.query(Keep)[0]), cells)).toBe(true);
});

test("a collapse that a restart interrupts is finished, on a placed entity too", async () => {
  const [disk, more] = [memorySave(), [{ level: [place(Keep, [{}])] }]];
  const first = await open(disk, { Keep }, { more });
  first.run(0.1);
  first.destruction.damage(box(9, 0.4, 9, at(0, 1.4, 0)));
  first.server.close();
  const { server, destruction, run } = await open(disk, { Keep }, { more });
  run(1);
  expect(destruction.remainingOf(server.query(Keep)[0])).toBeCloseTo(0.2);
});

async function damagedSave() {
  const disk = memorySave();
  const { server, destruction, run } = await open(disk);
  server.spawn(Keep);
  destruction.damage(ball(1, at(0, 3, 1)));
  run(0.1);
  server.close();
  return disk;
}

test("a save whose mesh has changed is refused and left as it was, unless its entities may be made whole", async () => {
  const disk = await damagedSave();
  const before = disk.dump();
  const types = { Keep: destructible(solidGrid(box(4, 6, 2.1)), { fields: { banner: t.string() } }) };
  await expect(open(disk, types)).rejects.toThrow(/^Keep: the save has damage to other cells.*restoreChanged/);
  disk.crash();
  expect(disk.dump()).toEqual(before);
  const { server, destruction } = await open(disk, types, { options: { restoreChanged: true } });
  expect(server.query(types.Keep).map((keep) => destruction.remainingOf(keep))).toEqual([1]);
});

test("a change of toughness keeps the damage", async () => {
  const types = { Keep: destructible(grid, { fields: { banner: t.string() }, toughness: { default: 5 } }) };
  const { server, destruction } = await open(await damagedSave(), types);
  expect(destruction.remainingOf(server.query(types.Keep)[0])).toBeCloseTo(0.956, 2);
});

test("nothing is kept of an entity that is restored, despawned or not persistent", async () => {
  const { server, destruction } = await open(memorySave());
  const { SavedDamage } = destructibles({ Keep }).mirroredSets;
  const [restored, despawned] = [server.spawn(Keep), server.spawn(Keep), server.spawn(Keep, {}, { persistent: false })];
  expect(destruction.damage(ball(1, at(0, 3, 1)))).toHaveLength(3);
  expect(server.sectionsOf(SavedDamage)).toHaveLength(2);
  destruction.restore(restored);
  server.despawn(despawned);
  expect(server.sectionsOf(SavedDamage)).toEqual([]);
});

test("damage goes into the save when its entity opts in, and out of it when it opts out", async () => {
  const disk = memorySave();
  const first = await open(disk);
  const [kept, dropped] = [false, true].map((persistent) => first.server.spawn(Keep, {}, { persistent }));
  first.destruction.damage(ball(1, at(0, 3, 1)));
  first.run(0.1);
  kept.persistent = true;
  dropped.persistent = false;
  const cells = first.destruction.cellsOf(kept);
  first.server.close();

  const { server, destruction } = await open(disk);
  expect(server.query(Keep).map((keep) => sameCells(destruction.cellsOf(keep), cells))).toEqual([true]);
  expect(server.sectionsOf(destructibles({ Keep }).mirroredSets.SavedDamage)).toHaveLength(1);
});

test("a player's own destructible leaves with them, and is back with its holes", async () => {
  const disk = memorySave();
  const { server, destruction, join, run } = await open(disk);
  server.onJoin((peer) => server.ownedBy(peer, Keep).length > 0 || server.spawn(Keep, {}, { owner: peer }));
  const { client } = await join({ account: "ada" });
  run(1);
  destruction.damage(ball(1, at(0, 3, 1)));
  client.close();
  run(1);
  expect(server.count(Keep)).toBe(0);
  const again = await join({ account: "ada" });
  run(2);
  expect(again.destruction.remainingOf(again.client.query(Keep)[0])).toBeCloseTo(0.956, 2);
});

test.each([
  ["no save is open", false, "ada", true],
  ["the player has no account", true, undefined, true],
  ["it has opted out", true, "ada", false],
])(
  "the damage to a player's own destructible is not kept after they leave if %s",
  async (_, hasSave, account, stays) => {
    const { server, destruction, join, run } = await (hasSave ? open(memorySave()) : ruins({ Keep }));
    const { SavedDamage } = destructibles({ Keep }).mirroredSets;
    server.onJoin((peer) => server.spawn(Keep, {}, { owner: peer }));
    const { client } = await join({ account });
    run(1);
    destruction.damage(ball(1, at(0, 3, 1)));
    server.query(Keep)[0].persistent = stays;
    client.close();
    run(1);
    expect([server.count(Keep), server.sectionsOf(SavedDamage)]).toEqual([0, []]);
  },
);
