// The baseline: one box for each surface cell, in one Rapier compound for each chunk of 8 × 8 × 8 cells.

import RAPIER from "@dimforge/rapier3d-deterministic-compat";
import type { Vec3 } from "wildwire";
import { CellBits, type CellGrid } from "wildwire/destruction";
import type { Subject } from "./colliding.ts";

const SIDE = 8;
const UNTURNED = { x: 0, y: 0, z: 0, w: 1 };

export async function surfaceBoxes(): Promise<(grid: CellGrid) => Promise<Subject>> {
  await RAPIER.init();
  return async (grid) => {
    const { size, origin, cellMetres } = grid;
    const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
    const cube = new RAPIER.Cuboid(cellMetres / 2, cellMetres / 2, cellMetres / 2);
    const cells = new CellBits(grid.bounds, grid.words.slice());
    const chunks = new Map<number, { collider: RAPIER.Collider; boxes: number }>();
    const keyOf = (x: number, y: number, z: number): number => (x >> 3) | ((y >> 3) << 8) | ((z >> 3) << 16);
    const middle = (cell: number, axis: keyof Vec3): number => origin[axis] + (cell + 0.5) * cellMetres;

    function rebuild(key: number): void {
      const [left, bottom, front] = [key & 255, (key >> 8) & 255, key >> 16].map((chunk) => chunk * SIDE);
      const positions: Vec3[] = [];
      for (let y = bottom; y < bottom + SIDE; y++) {
        for (let z = front; z < front + SIDE; z++) {
          const exposed = cells.exposedRow(left, y, z);
          for (let x = 0; x < SIDE; x++)
            if ((exposed >> x) & 1) positions.push({ x: middle(left + x, "x"), y: middle(y, "y"), z: middle(z, "z") });
        }
      }
      const old = chunks.get(key);
      if (old) world.removeCollider(old.collider, false);
      chunks.delete(key);
      if (positions.length === 0) return;
      const shape = new RAPIER.Compound(
        Array(positions.length).fill(cube),
        positions,
        Array(positions.length).fill(UNTURNED),
      );
      chunks.set(key, { collider: world.createCollider(new RAPIER.ColliderDesc(shape)), boxes: positions.length });
    }

    // As Wildwire does: `world.step()` would also walk every collider in JavaScript.
    function step(): void {
      const { gravity, integrationParameters, islands, broadPhase, narrowPhase, bodies, colliders } = world;
      const rest = [world.softBodies, world.impulseJoints, world.multibodyJoints, world.ccdSolver] as const;
      world.physicsPipeline.step(
        gravity,
        integrationParameters,
        islands,
        broadPhase,
        narrowPhase,
        bodies,
        colliders,
        ...rest,
      );
    }

    function carve(centre: Vec3, radius: number): void {
      const dirty = new Set<number>();
      const [xs, ys, zs] = (["x", "y", "z"] as const).map((axis) =>
        [-radius, radius].map((reach) => Math.floor((centre[axis] + reach - origin[axis]) / cellMetres)),
      );
      const mark = (x: number, y: number, z: number): unknown => cells.has(x, y, z) && dirty.add(keyOf(x, y, z));
      for (let y = ys[0]; y <= ys[1]; y++) {
        for (let z = zs[0]; z <= zs[1]; z++) {
          for (let x = xs[0]; x <= xs[1]; x++) {
            const squared =
              (middle(x, "x") - centre.x) ** 2 + (middle(y, "y") - centre.y) ** 2 + (middle(z, "z") - centre.z) ** 2;
            if (squared > radius * radius || !mark(x, y, z)) continue;
            cells.words[(y * size.z + z) * cells.wordsPerRow + (x >> 5)] &= ~(1 << x);
            for (let way = -1; way <= 1; way += 2) {
              mark(x + way, y, z);
              mark(x, y + way, z);
              mark(x, y, z + way);
            }
          }
        }
      }
      for (const key of dirty) rebuild(key);
      step();
    }

    return {
      build() {
        for (let y = 0; y < size.y; y += SIDE)
          for (let z = 0; z < size.z; z += SIDE) for (let x = 0; x < size.x; x += SIDE) rebuild(keyOf(x, y, z));
        step();
      },
      carve,
      boxes: () => [...chunks.values()].reduce((sum, { boxes }) => sum + boxes, 0),
      cells: () => cells,
      castRay: (from, way) => world.castRay(new RAPIER.Ray(from, way), 100, true)?.timeOfImpact,
      close: () => world.free(),
    };
  };
}
