import { createServer, createTiles, defineGame, Random, type Server, tileGrid, type Vec3 } from "wildwire";
import {
  type CellGrid,
  createDestruction,
  destructible,
  destructibles,
  type GridSolid,
  type ServerDestruction,
  solidGrid,
} from "wildwire/destruction";
import { createPhysics } from "wildwire/physics";

export const at = (x: number, y: number, z: number): Vec3 => ({ x, y, z });
export const HIT_METRES = 0.3;

/** Three storeys of 12 × 12 m, with walls and floors 30 cm thick, a wall across each, windows, doors and a stairwell. */
function building(): GridSolid[] {
  const cut = (box: Vec3, position: Vec3): GridSolid => ({ box, position, cut: true });
  const storey = (floor: number): GridSolid[] => [
    { box: at(12, 3, 12), position: at(0, floor + 1.5, 0) },
    ...[-3, 3].map((x) => cut(at(5.5, 2.7, 11.4), at(x - Math.sign(x) * 0.05, floor + 1.35, 0))),
    cut(at(1, 2.1, 1.2), at(0, floor + 1.05, 2)),
    cut(at(2, 1, 3), at(4, floor + 3, -3.5)),
    ...[-4, -1.5, 1.5, 4].flatMap((along) => [
      cut(at(1.2, 1.2, 13), at(along, floor + 1.6, 0)),
      ...[-6, 6].map((x) => cut(at(1, 1.2, 1.2), at(x, floor + 1.6, along))),
    ]),
  ];
  return [...[0, 3, 6].flatMap(storey), cut(at(1.2, 2.2, 1), at(4, 1.1, 6))];
}

export const SCENES = {
  block: (): CellGrid => solidGrid({ box: at(10, 10, 10), position: at(0, 5, 0) }),
  building: (): CellGrid => solidGrid(building()),
};
export type SceneName = keyof typeof SCENES;

/** A type of its own each time, so that nothing that was worked out for an earlier one is used again. */
export function define(grid: CellGrid) {
  const types = { Subject: destructible(grid) };
  return { types, server: createServer(defineGame(destructibles(types))) };
}

/** Physics with the tiles around the origin loaded. */
export async function addPhysics(server: Server, hasGround: boolean): Promise<void> {
  const tiles = createTiles(server, tileGrid(), { radiusMetres: 40 });
  const physics = await createPhysics(tiles);
  if (hasGround) physics.addTerrain({ heightAt: () => 0 });
  tiles.keepAround(() => [at(0, 0, 0)]);
  do server.step();
  while (tiles.pendingCount > 0);
}

/** Gives where the next shot lands: from a random side and height, at a random point inside. */
export function marksman(destruction: ServerDestruction, { size }: CellGrid, seed: number): () => Vec3 | undefined {
  const random = new Random(seed);
  const across = (cells: number): number => random.between(-cells, cells) / 20;
  return () => {
    for (let attempt = 0; attempt < 1000; attempt++) {
      const angle = random.between(0, 2 * Math.PI);
      const from = at(20 * Math.cos(angle), random.between(1, 15), 20 * Math.sin(angle));
      const way = at(across(size.x) - from.x, random.between(0, size.y / 10) - from.y, across(size.z) - from.z);
      const hit = destruction.castRay(from, way, 100);
      if (hit) return hit.point;
    }
    return undefined;
  };
}

/** The same shots for Wildwire and the baseline. */
export function shotsAt(grid: CellGrid, count: number, seed: number): Vec3[] {
  const { types, server } = define(grid);
  const destruction = createDestruction(server, types);
  server.spawn(types.Subject);
  const shoot = marksman(destruction, grid, seed);
  return Array.from({ length: count }, () => {
    const position = shoot() as Vec3;
    destruction.damage({ sphere: { radius: HIT_METRES }, position });
    return position;
  });
}
