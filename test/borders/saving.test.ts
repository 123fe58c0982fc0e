import { expect, test } from "vitest";
import { defineGame, mirroredSet, t, zoned } from "wildwire";
import { simulateCluster } from "wildwire/cluster";
import { Homes } from "../../src/cluster/homes.ts";
import { map } from "./kits.ts";

const Notes = mirroredSet(t.int(), t.string(), { persistent: true, local: true });
const game = defineGame({ mirroredSets: { Notes } }, zoned());

test("each zone gets its own local set back after a restart, although their keys are the same", async () => {
  const logger = { info() {}, warn() {}, error() {} };
  const cluster = await simulateCluster(game, { map, server: { logger }, setUp() {} });
  for (const zone of map.names) cluster.server(zone).mirroredSet(Notes).set(1, zone);
  cluster.run(3);
  for (const zone of map.names) await cluster.restart(zone);
  expect(map.names.map((zone) => cluster.server(zone).mirroredSet(Notes).get(1))).toEqual(map.names);
});

test("a new map never gives two zones' local entries to one", () => {
  const data = JSON.stringify({ section: 0, key: 1, value: "" });
  const rows = ["", "@1", "@2"].map((end) => ({
    id: `Notes/0/1${end}`,
    account: null,
    type: "Notes",
    version: 0,
    data,
  }));
  expect(new Homes(game, map).of(rows)).toEqual(["west", "east", "#2"]);
});
