import { Mesh, type Scene, type Vector3 } from "three";
import { VIEW_METRES } from "../shared/space.ts";
import { addAtmosphere } from "./art/atmosphere.ts";
import { groundShape } from "./art/ground.ts";
import { sceneryShapes } from "./art/scenery.ts";
import { join, PAINT } from "./art/shapes.ts";

const TILE_METRES = 64;
/** A tile whose middle is further than this has no corner in sight. */
const BUILD_METRES = VIEW_METRES + TILE_METRES * Math.SQRT1_2;
/** Further out, so that pacing to and fro does not build the same tile again and again. */
const DROP_METRES = BUILD_METRES + TILE_METRES;

/** The sky, the sea, and as much land as can be seen from one place. */
export class Landscape {
  private readonly scene: Scene;
  private readonly moveAtmosphere: (eye: Vector3) => void;
  private readonly tiles = new Map<string, Mesh>();

  constructor(scene: Scene) {
    this.scene = scene;
    this.moveAtmosphere = addAtmosphere(scene);
  }

  surround(eye: Vector3): void {
    this.moveAtmosphere(eye);
    const metresTo = (x: number, z: number): number => Math.hypot(x - eye.x, z - eye.z);
    for (const [key, tile] of this.tiles) {
      if (metresTo(tile.position.x, tile.position.z) > DROP_METRES) this.drop(key, tile);
    }
    for (let x = firstMiddle(eye.x); x < eye.x + BUILD_METRES; x += TILE_METRES) {
      for (let z = firstMiddle(eye.z); z < eye.z + BUILD_METRES; z += TILE_METRES) {
        const key = `${x},${z}`;
        if (metresTo(x, z) < BUILD_METRES && !this.tiles.has(key)) this.build(key, x, z);
      }
    }
  }

  private build(key: string, x: number, z: number): void {
    const patch = { west: x - TILE_METRES / 2, north: z - TILE_METRES / 2, widthMetres: TILE_METRES };
    const tile = new Mesh(join(groundShape(patch), ...sceneryShapes(patch)).translate(-x, 0, -z), PAINT);
    tile.position.set(x, 0, z);
    this.tiles.set(key, tile);
    this.scene.add(tile);
  }

  private drop(key: string, tile: Mesh): void {
    tile.removeFromParent().geometry.dispose();
    this.tiles.delete(key);
  }
}

function firstMiddle(eye: number): number {
  return TILE_METRES * Math.ceil((eye - BUILD_METRES) / TILE_METRES);
}
