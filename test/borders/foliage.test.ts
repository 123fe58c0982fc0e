import { expect, test } from "vitest";
import type { Server } from "wildwire";
import { createFoliageClient, createFoliageServer, plantEach, respawnerOf } from "wildwire/foliage";
import { memorySave } from "wildwire/saves";
import { defineGrove, EAST, Hut, Player, screenOf } from "../foliage/grove.ts";
import { flatGround } from "../support/ruins.ts";
import { at, twoZones } from "./kits.ts";
import { ROUGH } from "./plains.ts";

const PINE = at(1, 0, 10);
const { Forest, game } = defineGrove({ placement: plantEach([{ kind: "pine", position: PINE }]) });

/** A pine stands just east of the border, with a player within reach of it in each zone. */
async function border({ solid = false, bus = {} } = {}) {
  const disk = memorySave();
  const log: string[] = [];
  const zones = twoZones(game, { bus, setUp: (server, { name }) => name === "east" && disk.open(server) });
  async function plant(name: string, server: Server) {
    server.onJoin((peer) => {
      peer.viewTarget = server.spawn(Player, { position: at(name === "west" ? -1 : 3, 0, 10) }, { owner: peer });
    });
    const physics = solid ? await flatGround(server) : undefined;
    const forest = createFoliageServer(server, Forest, { tool: { damage: 10 }, physics });
    forest.onHit(({ by, peer }) => log.push(`${name}: hit by ${peer?.name}${by?.isCopy ? "'s copy" : ""}`));
    forest.onFell(() => log.push(`${name}: fell`));
    forest.onRespawn(() => log.push(`${name}: respawn`));
    return { forest, physics };
  }
  const servers = { west: await plant("west", zones.west), east: await plant("east", zones.east) };
  const [visitor, local] = ["west", "east"].map((zone) => {
    const view = createFoliageClient(zones.join(zone), Forest);
    return { view, sees: screenOf(view) };
  });
  zones.play(2);
  const [pine] = servers.west.forest.near(PINE, 0.1);
  const chop = ({ view }: typeof local) => view.hit({ instance: pine, point: PINE });
  return { ...zones, servers, visitor, local, pine, chop, log, plant };
}

test("a tree across a border is felled by its own zone, once for each hit, and both sides see it", async () => {
  const { play, visitor, local, pine, chop, log } = await border({ bus: ROUGH });
  const forms = [visitor.sees(pine)];
  let heard = 0;
  local.view.onHit(() => heard++);
  for (let hit = 0; hit < 3; hit++) {
    chop(visitor);
    play(1, () => visitor.sees(pine) !== forms.at(-1) && forms.push(visitor.sees(pine)));
  }
  expect(log).toEqual([...Array(3).fill("east: hit by Player 1's copy"), "east: fell"]);
  expect(forms).toEqual(["instance", "stand-in", "entity", undefined]);
  expect([local.sees(pine), heard]).toEqual([undefined, 3]);
});

test("a hit is heard across a border, but not again by its hitter", async () => {
  const { play, visitor, local, chop } = await border();
  const heard: boolean[] = [];
  visitor.view.onHit((_, isOwn) => heard.push(isOwn));
  chop(visitor);
  chop(local);
  play(1);
  expect(heard).toEqual([true, false]);
});

test("a tree is solid from the other side until it falls, and respawns in its own zone only", async () => {
  const { play, servers, visitor, pine, log } = await border({ solid: true });
  const isSolid = () => servers.west.physics?.castRay(at(-0.3, 2, 10), EAST, 5) !== undefined;
  expect(isSolid()).toBe(true);
  servers.west.forest.hit(pine, Infinity);
  play(1);
  expect([isSolid(), servers.west.forest.isFelled(pine), visitor.sees(pine)]).toEqual([false, true, undefined]);
  play(20);
  expect([isSolid(), visitor.sees(pine)]).toEqual([true, "instance"]);
  expect(log.slice(1)).toEqual(["east: fell", "east: respawn"]);
});

test("two who fell one tree from both sides at once get one felling", async () => {
  const { play, servers, visitor, local, pine, chop, log } = await border();
  servers.east.forest.hit(pine, 25);
  play(0.5);
  chop(visitor);
  chop(local);
  play(1);
  expect(log.filter((line) => line.endsWith("fell"))).toEqual(["east: fell"]);
  expect([visitor.sees(pine), local.sees(pine)]).toEqual([undefined, undefined]);
});

test("the other side follows a zone that has restarted from its save", async () => {
  const { net, play, servers, visitor, pine, plant } = await border();
  for (let round = 0; round < 5; round++) {
    servers.east.forest.hit(pine, Infinity);
    play(0.2);
    servers.east.forest.regrow(pine);
    servers.east.forest.hit(pine, 1);
    play(0.2);
  }
  net.restart("east");
  const { forest } = await plant("east", net.server("east"));
  play(4);
  expect(visitor.sees(pine)).toBe("instance");
  forest.hit(pine, 1);
  play(0.5);
  expect(visitor.sees(pine)).toBe("entity");
  forest.hit(pine, Infinity);
  play(3);
  expect(visitor.sees(pine)).toBeUndefined();
});

test("an entity that changes zones leaves no respawn record, and one that is destroyed leaves one", () => {
  const { net, west, east, play } = twoZones(game);
  for (const server of [west, east]) respawnerOf(server).manage(Hut, { seconds: 2 });
  const hut = west.spawn(Hut, { position: at(1, 0, 0) });
  play(0.5);
  net.move(hut, "east");
  play(3);
  east.despawn(east.query(Hut)[0]);
  play(3);
  expect([west.count(Hut), east.count(Hut)]).toEqual([0, 1]);
});
