import { createTiles, defineGame, entity, t, tileGrid } from "wildwire";
import { createPhysics } from "wildwire/physics";
import { simulate } from "wildwire/testing";

export const Walker = entity({ position: t.position(), velocity: t.vector(), grounded: t.bool() });
export const Crate = entity({ position: t.position(), rotation: t.quaternion() });
export const Door = entity({ position: t.position(), rotation: t.quaternion() });
export const game = defineGame({ entities: { Walker, Crate, Door } });
export const grid = tileGrid({ reachMetres: 1024 });

export const at = (x, y, z) => ({ x, y, z });
export const box = (x, y, z, position) => ({ box: at(x, y, z), position });
export const hills = (x, z) => 4 * Math.sin(x / 17) + 3 * Math.cos(z / 11) + Math.sin((x + z) / 5);
export const STILL = { x: 0, z: 0 };
export const DOWN = at(0, -1, 0);

/** What each side of a game runs. */
export async function build(side, { heightAt = () => 0, shapes = [], platforms = [], tiles: options } = {}) {
  const tiles = createTiles(side, grid, options);
  const physics = await createPhysics(tiles);
  physics.addTerrain({ heightAt });
  physics.addStatic((tile) =>
    typeof shapes === "function" ? shapes(tile) : shapes.filter(({ position }) => grid.tileAt(position).id === tile.id),
  );
  for (const platform of platforms) physics.addPlatform(platform);
  physics.addBodies(Crate, { shape: { box: at(1, 1, 1) } });
  return { tiles, physics, character: physics.character() };
}

/** A server with one player's character, which has had time to land. */
export async function stage({ start = at(10, 0, 10), ...level } = {}) {
  const net = simulate(game);
  const { server } = net;
  const world = await build(server, level);
  const walker = server.spawn(Walker, { position: start });
  server.onJoin((peer) => {
    peer.viewTarget = walker;
  });
  let motion = STILL;
  server.onTick((seconds) => world.character.move(walker, motion, seconds, server.time));
  const client = net.join();
  function go(wanted, seconds, eachTick) {
    motion = wanted;
    for (let tick = 0; tick < Math.round(seconds * 30); tick++) {
      net.step();
      client.frame();
      eachTick?.();
    }
    motion = STILL;
  }
  go(STILL, 1.5);
  return { ...world, net, server, client, walker, go };
}
