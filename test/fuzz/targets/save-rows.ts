// Records that pass their checksums but say anything. A save with one is refused untouched, or loads and loses no other.

import assert from "node:assert/strict";
import { createServer, Random } from "wildwire";
import { memorySave, SaveError } from "wildwire/saves";
import { simulate } from "wildwire/testing";
import {
  Calendar,
  Chest,
  CURIO,
  Curio,
  Door,
  Items,
  Notes,
  quiet,
  savedWorld,
  village,
  welcomePlayers,
} from "../../saves/village.ts";
import { below, mutate } from "../mutate.ts";

export const shortSeeds = 4;
export const reaches = ["refused: corrupt", "refused: unmapped", "loaded", "player refused"];

const SAVES_PER_SEED = 60;
const MEMBERS = [
  "fields",
  "owner",
  "placed",
  "gone",
  "net",
  "aside",
  "seen",
  "order",
  "section",
  "key",
  "value",
  "type",
];
const NET_MEMBERS = [
  "hidden",
  "relevancy",
  "cullDistance",
  "priority",
  "updatesPerSecond",
  "dormancy",
  "instigator",
  "attached",
];
const ODD_TEXTS = ["", "\0", "\ud83c", "__proto__", "constructor", "Infinity", "as-owner", "1,0,0", "x".repeat(5000)];
const ODD_VALUES = [null, true, false, 0, -1, 0.5, 2 ** 31, 2 ** 53, -1e308, [], {}, [null], [[]], ...ODD_TEXTS];

/** Bob's records are never forged. */
function honestSave() {
  const world = savedWorld();
  const { server } = world;
  const [ann, bob] = [world.join("ann").player, world.join("bob").player];
  const [first, second] = server.query(Door);
  const pack = server.spawn(
    Chest,
    {
      debts: [
        [ann, 3],
        [bob, 4],
      ],
    },
    { owner: ann },
  );
  const chest = server.spawn(Chest, { builder: ann, items: [{ item: Items.wood, amount: 2 }] });
  pack.net.attachTo(ann, { x: 0, y: 1, z: 0 });
  chest.net.instigator = ann;
  server.spawn(Curio, CURIO, { owner: chest });
  first.isOpen = true;
  second.owner = ann;
  bob.gold = 77;
  server.state(Calendar).mayor = bob;
  for (const key of ["a", "b"]) server.mirroredSet(Notes, 7).set(key, { item: Items.stone, amount: 1 });
  world.net.step();
  server.close();
  // Each run names its entities after another random origin.
  const text = world.disk.dump().replaceAll(/[\w-]{12}\.(?=[a-z\d]{5})/g, "origin.");
  const [header, ...rows] = text.split("\n").map((line) => JSON.parse(line));
  return { header, rows };
}

const honest = honestSave();
const ids = honest.rows.map(({ id }) => id);
const types = honest.rows.map(({ type }) => type);

/** Every place in a value that holds another. */
const placesIn = (value) =>
  typeof value === "object" && value !== null
    ? Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])])
    : [];
const pieces = honest.rows.flatMap(({ data }) => placesIn(JSON.parse(data)).map(([holder, key]) => holder[key]));

function forgeData(text, random) {
  if (random.chance(0.1)) return Buffer.from(mutate(Buffer.from(text), random)).toString();
  const data = JSON.parse(text);
  const anyId = () => random.pick(ids);
  const links = [anyId(), { ref: anyId() }, { to: anyId() }, [{ field: "debts", element: random.pick(pieces) }]];
  const value = structuredClone(random.pick(random.pick([ODD_VALUES, pieces, links])));
  const [holder, key] = random.pick(placesIn(data));
  random.pick([
    () => Reflect.set(holder, key, value),
    () => Reflect.set(holder, key, value),
    () => Reflect.set(holder, key, "DEEP"),
    () => Reflect.deleteProperty(holder, key),
    () => Reflect.set(data, random.pick(MEMBERS), value),
    () => Reflect.set(data, "net", { [random.pick(NET_MEMBERS)]: value }),
    () => Reflect.set(data, "aside", [{ field: "gold", value: random.pick([value, "DEEP"]) }]),
    () => Array.isArray(holder) && holder.push(holder[0]),
  ])();
  const depth = random.pick([200, 300, 50_000]);
  return JSON.stringify(data).replace('"DEEP"', "[".repeat(depth) + "]".repeat(depth));
}

function forge(row, random) {
  const { id, account, type, version, data } = row;
  if (random.chance(0.75)) return { ...row, data: forgeData(data, random) };
  return random.pick([
    { ...row, id: random.pick([`${id}x`, "Door@3,0,0", "Post@0,0,0", "Door@1,0,0 gone"]) },
    { ...row, account: account === null ? "ann" : null },
    { ...row, type: random.pick([...types, "Post", "Gossip", `${type}s`, "__proto__"]) },
    { ...row, version: version + random.pick([-1, 0.5, 1]) },
    { ...row, data: random.pick(honest.rows).data },
  ]);
}

/** Both players come and go, and all is saved again. */
function play(disk, count) {
  const server = createServer(village, { logger: quiet });
  disk.open(server);
  welcomePlayers(server);
  const net = simulate(server);
  const clients = ["ann", "bob"].map((account) => net.join({ account }));
  for (let tick = 0; tick < 6; tick++) {
    try {
      net.step();
    } catch (error) {
      if (!(error instanceof SaveError)) throw error;
    }
  }
  if (!clients[0].connected) count("player refused");
  assert.equal(net.peerOf(clients[1]).viewTarget.gold, 77);
  for (const entity of server.query(Chest)) entity.yaw = 1;
  server.close();
}

export function run(seed, count) {
  const random = new Random(seed);
  for (let i = 0; i < SAVES_PER_SEED; i++) {
    const rows = [...honest.rows];
    do {
      const at = below(random, rows.length);
      if (rows[at].account !== "bob") rows[at] = forge(honest.rows[at], random);
    } while (random.chance(0.4));
    const time = random.chance(0.03) ? random.pick([-1, Number.NaN, 1e300, "1"]) : honest.header.time;
    const disk = Object.assign(memorySave(), {
      header: { ...honest.header, time },
      rows: new Map(rows.map((row) => [row.id, row])),
    });
    const [before, kept] = [disk.dump(), [...disk.rows.values()].filter((row) => honest.rows.includes(row))];
    try {
      play(disk, count);
    } catch (error) {
      if (!(error instanceof SaveError && error.code !== "unavailable"))
        throw new Error(`With ${JSON.stringify(rows.filter((row) => !kept.includes(row))).slice(0, 2000)}`, {
          cause: error,
        });
      assert.equal(disk.dump(), before);
      count(`refused: ${error.code}`);
      continue;
    }
    const lost = kept.filter(({ id }) => !disk.rows.has(id)).map(({ id }) => id);
    const forged = JSON.stringify(rows.filter((row) => !kept.includes(row))).slice(0, 2000);
    assert.deepEqual(lost, [], `${lost} lost, with ${forged}`);
    assert.doesNotThrow(() => play(disk, () => {}), forged);
    count("loaded");
  }
}
