import type { Random, Tile, Vec3 } from "wildwire";
import type { PlacedShape } from "wildwire/physics";

/** Walls at any place and angle in a tile. Half of each is under the ground, so that a slope leaves no gap below it. */
export function scatteredWalls(
  tile: Tile,
  count: number,
  random: Random,
  heightAt: (x: number, z: number) => number,
): (PlacedShape & { readonly position: Vec3 })[] {
  return Array.from({ length: count }, () => {
    const [x, z] = [random.between(tile.minX, tile.maxX), random.between(tile.minZ, tile.maxZ)];
    const halfTurn = random.between(0, Math.PI);
    return {
      box: { x: 10, y: 2 * random.between(0.8, 3), z: 0.6 },
      position: { x, y: heightAt(x, z), z },
      rotation: { x: 0, y: Math.sin(halfTurn), z: 0, w: Math.cos(halfTurn) },
    };
  });
}
