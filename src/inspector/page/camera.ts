import type { MapArea } from "../../server/monitor/monitor.ts";
import type { Point } from "./messages.ts";

const LEAST_SCALE = 0.0001;
const MOST_SCALE = 200;
const SMALLEST_FIT_METRES = 20;

/** Which part of the ground plane the map shows. x runs right and z down, as from above in three.js. */
export class Camera {
  centre: Point = { x: 0, z: 0 };
  /** Pixels to a metre. */
  scale = 1;
  width = 1;
  height = 1;

  /** What is shown and a margin, so that a short drag finds something there already. */
  get area(): MapArea {
    const { x, z } = this.centre;
    const [across, down] = [(0.55 * this.width) / this.scale, (0.55 * this.height) / this.scale];
    return { minX: x - across, minZ: z - down, maxX: x + across, maxZ: z + down };
  }

  left(x: number): number {
    return (x - this.centre.x) * this.scale + this.width / 2;
  }

  top(z: number): number {
    return (z - this.centre.z) * this.scale + this.height / 2;
  }

  pointAt(left: number, top: number): Point {
    const { x, z } = this.centre;
    return { x: x + (left - this.width / 2) / this.scale, z: z + (top - this.height / 2) / this.scale };
  }

  pan(right: number, down: number): void {
    this.centre = this.pointAt(this.width / 2 - right, this.height / 2 - down);
  }

  /** What is under the pixel stays there. */
  zoom(factor: number, left: number, top: number): void {
    const { x, z } = this.pointAt(left, top);
    this.scale = Math.min(Math.max(this.scale * factor, LEAST_SCALE), MOST_SCALE);
    this.pan(left - this.left(x), top - this.top(z));
  }

  fit({ minX, minZ, maxX, maxZ }: MapArea): void {
    const [across, down] = [maxX - minX, maxZ - minZ].map((metres) => Math.max(metres, SMALLEST_FIT_METRES));
    this.centre = { x: (minX + maxX) / 2, z: (minZ + maxZ) / 2 };
    this.scale = 0.86 * Math.min(this.width / across, this.height / down);
  }
}
