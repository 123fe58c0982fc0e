import { Random, type Tile, type Vec3 } from "wildwire";
import type { PlacedShape } from "wildwire/physics";

/** Walls at any place and angle in each tile. Half of each is under the ground, so that a slope leaves no gap below it. */
export function scatteredWalls(
  count: number,
  seed: number,
  heightAt: (x: number, z: number) => number,
  hasRoom: (position: Vec3) => boolean = () => true,
): (tile: Tile) => PlacedShape[] {
  return (tile) => {
    const random = new Random(seed + tile.id);
    return Array.from({ length: count }, () => {
      const [x, z] = [random.between(tile.minX, tile.maxX), random.between(tile.minZ, tile.maxZ)];
      const halfTurn = random.between(0, Math.PI);
      return {
        box: { x: 10, y: 2 * random.between(0.8, 3), z: 0.6 },
        position: { x, y: heightAt(x, z), z },
        rotation: { x: 0, y: Math.sin(halfTurn), z: 0, w: Math.cos(halfTurn) },
      };
    }).filter(({ position }) => hasRoom(position));
  };
}
