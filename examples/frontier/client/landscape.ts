import { Mesh, type Scene } from "three";
import { type Client, createTiles } from "wildwire";
import { grid, VIEW_METRES } from "../shared/space.ts";
import { groundShape } from "./art/ground.ts";
import { sceneryShapes } from "./art/scenery.ts";
import { join, PAINT } from "./art/shapes.ts";

/** The camera is behind the character, and so sees a little further that way. */
const SHOWN_METRES = VIEW_METRES + 10;

/** Draws as much land as can be seen, nearest first, without spending long on it in any one frame. */
export function showLandscape(client: Client, scene: Scene): void {
  const budget = { ms: 6, now: () => performance.now() };
  createTiles(client, grid, { radiusMetres: SHOWN_METRES, budget }).add({
    name: "the landscape",
    load({ minX, minZ }) {
      const patch = { west: minX, north: minZ, widthMetres: grid.sizeMetres };
      return new Mesh(join(groundShape(patch), ...sceneryShapes(patch)), PAINT);
    },
    onLoad: (_tile, mesh) => void scene.add(mesh),
    onUnload: (_tile, mesh) => mesh.removeFromParent().geometry.dispose(),
  });
}
