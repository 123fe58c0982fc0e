import { createServer, createTiles, defineGame, entity, t, tileGrid } from "wildwire";
import { createDestruction, destructibles } from "wildwire/destruction";
import { createPhysics } from "wildwire/physics";
import { simulate } from "wildwire/testing";

export const at = (x, y, z) => ({ x, y, z });
export const box = (x, y, z, position = at(0, y / 2, 0), more = {}) => ({ box: at(x, y, z), position, ...more });
export const ball = (radius, position) => ({ sphere: { radius }, position });
export const aboutY = (radians) => ({ x: 0, y: Math.sin(radians / 2), z: 0, w: Math.cos(radians / 2) });
export const Walker = entity({ position: t.position(), velocity: t.vector(), grounded: t.bool() });

const grid = tileGrid({ reachMetres: 4096 });

export async function flatGround(side) {
  const physics = await createPhysics(createTiles(side, grid, { radiusMetres: 40 }));
  physics.addTerrain({ heightAt: () => 0, cellMetres: 16 });
  return physics;
}

/** A server with destruction, whose `join` gives clients theirs. With `solid`, both have physics on flat ground. */
export async function ruins(types, { solid = false, options = {}, network = {}, more = [], before = () => {} } = {}) {
  const game = defineGame({ entities: { Walker } }, destructibles(types), ...more);
  const server = createServer(game);
  before(server);
  const net = simulate(server, network);
  const physics = solid ? await flatGround(server) : undefined;
  const destruction = createDestruction(server, types, options);
  const clients = [];
  async function join(joining = {}) {
    const client = net.join({ at: [0, 0, 5], ...joining });
    const own = solid ? await flatGround(client) : undefined;
    if (own) own.tiles.keepAround(() => [at(0, 0, 0)]);
    const seen = createDestruction(client, types, options);
    const sights = new Set();
    seen.watch({ add: (sight) => sights.add(sight), remove: (sight) => sights.delete(sight) });
    clients.push(client);
    const cellsOf = (original) => seen.cellsOf(client.get(original.id));
    const shown = (role) => [...sights].filter((sight) => sight.role === role);
    return { client, destruction: seen, physics: own, cellsOf, shown };
  }
  function run(seconds, eachTick = () => {}) {
    for (let tick = 0; tick < Math.round(seconds * 30); tick++) {
      net.step();
      for (const client of clients) if (client.connected) client.frame();
      eachTick(tick);
    }
  }
  return { game, net, server, physics, destruction, join, run };
}

export const sameCells = (a, b) => Buffer.from(a.words.buffer).equals(Buffer.from(b.words.buffer));

export function forEachCell({ min, max }, visit) {
  for (let y = min.y; y < max.y; y++)
    for (let z = min.z; z < max.z; z++) for (let x = min.x; x < max.x; x++) visit(x, y, z);
}

export const SIDES = [at(1, 0, 0), at(-1, 0, 0), at(0, 1, 0), at(0, -1, 0), at(0, 0, 1), at(0, 0, -1)];
