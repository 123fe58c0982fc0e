import { type BufferGeometry, Group, Mesh, type Vector3Like } from "three";
import { ItemSpot } from "../items/item-spot.ts";
import { mix } from "../land/noise.ts";
import { heightAt } from "../land/terrain.ts";
import { box, cone, join, lump, PAINT, TIMBER } from "../stage/shapes.ts";
import { type Crop, FARM_PLOTS, ripeness } from "./shared.ts";

const COLUMNS = 3;
const PLOT_METRES = 1.8;

function scarecrow(): BufferGeometry {
  return join(
    box(TIMBER, [0.1, 2.2, 0.1], [0, 0.9, 0]),
    box(0x4a78b5, [1.5, 0.18, 0.18], [0, 1.7, 0]),
    box(0x4a78b5, [0.5, 0.7, 0.22], [0, 1.4, 0]),
    lump(0xe8cf8a, [0.42, 0.42, 0.42], [0, 2.02, 0]),
    cone(0x6b4529, [0.75, 0.35, 0.75], [0, 2.32, 0]),
  );
}

/** Beds of soil that step down the slope, and what grows in them. */
export class FarmModel extends Group {
  private readonly spots: readonly ItemSpot[];
  private readonly ground: Mesh;

  constructor(origin: Vector3Like) {
    super();
    const riseAt = (x: number, z: number): number => heightAt(origin.x + x, origin.z + z) - origin.y;
    this.spots = Array.from({ length: FARM_PLOTS }, (_, plot) => {
      const x = PLOT_METRES * ((plot % COLUMNS) - 1);
      const z = PLOT_METRES * (Math.floor(plot / COLUMNS) - 0.5);
      return new ItemSpot(x, riseAt(x, z) + 0.25, z);
    });
    const beds = this.spots.flatMap(({ position: { x, y, z } }) => [
      box(TIMBER, [1.6, 0.6, 1.6], [x, y - 0.33, z]),
      box(0x3f2a1a, [1.4, 0.1, 1.4], [x, y - 0.05, z]),
    ]);
    this.ground = new Mesh(join(...beds, scarecrow().translate(0, riseAt(0, -2.3), -2.3)), PAINT);
    this.add(this.ground, ...this.spots);
  }

  show(crops: ReadonlyMap<number, Crop> | undefined): void {
    for (const [plot, spot] of this.spots.entries()) {
      const crop = crops?.get(plot);
      spot.show(crop?.item, crop && mix(0.35, 1.6, ripeness(crop)));
    }
  }

  release(): void {
    this.ground.geometry.dispose();
  }
}
