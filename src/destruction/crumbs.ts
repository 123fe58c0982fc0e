import { geometry, type Quat, type Random, type Vec3 } from "../index.ts";
import { pivotOf } from "./debris.ts";
import type { Destructible } from "./definitions.ts";
import type { CellGrid } from "./grid.ts";
import type { CellBits } from "./rows.ts";
import type { ChunkState, Sight } from "./sights.ts";
import { centreOf, type FullPose, normalised, perAxis, product, toWorld, ZERO } from "./space.ts";

const { along, dot, minus, turned } = geometry;

const GRAVITY = 9.81;
const BOUNCE = 0.3;
/** The share of its speed and spin that it keeps in a bounce. */
const GRIP = 0.6;
const RESTING_METRES_PER_SECOND = 0.6;

export type Obstacles = (
  from: Vec3,
  direction: Vec3,
  maxMetres: number,
) => { metres: number; normal: Vec3 } | undefined;

/** Where the whole mesh goes, if the point of it that is at `pivot` has this pose. */
export function meshPose({ position, rotation }: FullPose, pivot: Readonly<Vec3>): FullPose {
  return { position: minus(position, turned(pivot, rotation)), rotation };
}

/** Debris that only this client has. It falls and bounces as a point, and nothing meets it. */
export class Crumb implements Sight {
  readonly role = "crumb";
  readonly entity = undefined;
  readonly type: Destructible;
  readonly grid: CellGrid;
  readonly cells: CellBits;
  readonly endTime: number;
  private readonly pivot: Vec3;
  private readonly radiusMetres: number;
  private position: Vec3;
  private rotation: Readonly<Quat>;
  private velocity: Vec3;
  private spin: Vec3;
  private isResting = false;

  constructor(type: Destructible, cells: CellBits, pose: FullPose, endTime: number, random: Random) {
    const { size } = cells;
    const cellsAcross = Math.max(size.x, size.y, size.z);
    this.type = type;
    this.grid = type.grid;
    this.cells = cells;
    this.endTime = endTime;
    this.pivot = pivotOf(type, cells);
    this.radiusMetres = (Math.min(size.x, size.y, size.z) * type.grid.cellMetres) / 2;
    this.position = toWorld(type.grid, pose, centreOf(cells.bounds));
    this.rotation = pose.rotation;
    this.velocity = perAxis(() => random.between(-0.8, 0.8));
    this.spin = perAxis(() => random.between(-10, 10) / (1 + cellsAcross));
  }

  pose(): FullPose {
    return meshPose({ position: this.position, rotation: this.rotation }, this.pivot);
  }

  chunks(): ChunkState[] {
    return [];
  }

  fall(seconds: number, obstacles: Obstacles): void {
    if (this.isResting || seconds <= 0) return;
    this.velocity.y -= GRAVITY * seconds;
    this.rotation = normalised(product({ ...along(ZERO, this.spin, seconds / 2), w: 1 }, this.rotation));
    const speed = geometry.lengthOf(this.velocity);
    const hit = speed > 0 ? obstacles(this.position, this.velocity, speed * seconds + this.radiusMetres) : undefined;
    if (hit === undefined || dot(this.velocity, hit.normal) >= 0) {
      this.position = along(this.position, this.velocity, seconds);
      return;
    }
    this.position = along(this.position, this.velocity, Math.max(0, hit.metres - this.radiusMetres) / speed);
    this.velocity = along(ZERO, along(this.velocity, hit.normal, -(1 + BOUNCE) * dot(this.velocity, hit.normal)), GRIP);
    this.spin = along(ZERO, this.spin, GRIP);
    this.isResting = speed < RESTING_METRES_PER_SECOND && hit.normal.y > 0.5;
  }
}
