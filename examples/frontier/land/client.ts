import { Mesh } from "three";
import { createTiles } from "wildwire";
import { PAINT } from "../stage/shapes.ts";
import type { Stage } from "../stage/stage.ts";
import { addAtmosphere } from "./atmosphere.ts";
import { Camp } from "./camp.ts";
import { groundShape } from "./ground.ts";
import { grid, VIEW_METRES } from "./space.ts";

/** The camera is behind the character, and so sees a little further that way. */
const SHOWN_METRES = VIEW_METRES + 10;

/** Draws as much land as can be seen, nearest first, without spending long on it in any one frame. */
export function showLandscape({ client, scene, camera }: Stage): void {
  const moveAtmosphere = addAtmosphere(scene);
  const camp = new Camp();
  scene.add(camp);
  client.onFrame(() => {
    moveAtmosphere(camera.position, client.serverTime);
    camp.animate(client.serverTime);
  });
  const budget = { ms: 6, now: () => performance.now() };
  createTiles(client, grid, { radiusMetres: SHOWN_METRES, budget }).add({
    name: "the landscape",
    load({ minX, minZ }) {
      const patch = { west: minX, north: minZ, widthMetres: grid.sizeMetres };
      return new Mesh(groundShape(patch), PAINT);
    },
    onLoad: (_tile, mesh) => void scene.add(mesh),
    onUnload: (_tile, mesh) => mesh.removeFromParent().geometry.dispose(),
  });
}
