import { BufferGeometry, Color, Float32BufferAttribute, Mesh, MeshLambertMaterial } from "three";
import { createTiles, Random, type Tile, tileGrid } from "wildwire";
import type { Stage } from "../stage/stage.ts";
import { noise } from "./noise.ts";
import { heightAt } from "./terrain.ts";

const SHOWN_METRES = 36;
const TUFTS_PER_TILE = 110;
const LOWEST_Y = 1;
const BLADES = [0x6fa544, 0x86b94e, 0x9cc45c].map((hex) => new Color(hex));
const PETALS = [0xffffff, 0xffd84a, 0xf08fb8, 0xa58cf0].map((hex) => new Color(hex));
// Both sides of a blade are lit as the ground is, so that it does not show as a dark speck.
const MATERIAL = new MeshLambertMaterial({ vertexColors: true });

function tufts({ id, minX, minZ, maxX, maxZ }: Tile): BufferGeometry {
  const random = new Random(id);
  const points: number[] = [];
  const colors: number[] = [];
  const triangle = (color: Color, a: number[], b: number[], c: number[]): void => {
    points.push(...a, ...b, ...c, ...a, ...c, ...b);
    for (let corner = 0; corner < 6; corner++) colors.push(...color);
  };
  for (let tuft = 0; tuft < TUFTS_PER_TILE; tuft++) {
    const [x, z] = [random.between(minX, maxX), random.between(minZ, maxZ)];
    const y = heightAt(x, z);
    if (y < LOWEST_Y) continue;
    const petals = noise(x, z, 9, 41) > 0.3 && random.chance(0.6) ? random.pick(PETALS) : undefined;
    for (let blade = 0; blade < 3; blade++) {
      const [east, south] = [Math.cos(2.1 * blade + tuft), Math.sin(2.1 * blade + tuft)];
      const tip = [x + 0.16 * east, y + random.between(0.18, 0.36), z + 0.16 * south];
      const aside = (from: number[], metres: number, up = 0): number[] => [
        from[0] - metres * south,
        from[1] + up,
        from[2] + metres * east,
      ];
      triangle(random.pick(BLADES), aside([x, y, z], 0.05), aside([x, y, z], -0.05), tip);
      if (petals !== undefined) triangle(petals, aside(tip, 0.05, 0.05), aside(tip, -0.05, 0.05), aside(tip, 0, -0.04));
    }
  }
  return new BufferGeometry()
    .setAttribute("position", new Float32BufferAttribute(points, 3))
    .setAttribute("color", new Float32BufferAttribute(colors, 3))
    .setAttribute(
      "normal",
      new Float32BufferAttribute(
        points.map((_, i) => Number(i % 3 === 1)),
        3,
      ),
    );
}

/** Grass and flowers around the player. They are only for show, and have smaller tiles of their own. */
export function showMeadow({ client, scene }: Stage): void {
  createTiles(client, tileGrid({ sizeMetres: 16 }), { radiusMetres: SHOWN_METRES, maxWorkPerUpdate: 2 }).add({
    name: "the meadow",
    load: (tile) => Object.assign(new Mesh(tufts(tile), MATERIAL), { userData: { isFlat: true } }),
    onLoad: (_tile, mesh) => void scene.add(mesh),
    onUnload: (_tile, mesh) => mesh.removeFromParent().geometry.dispose(),
  });
}
