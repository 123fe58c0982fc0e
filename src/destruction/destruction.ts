import { within } from "../core/errors.ts";
import { type Client, geometry, type Server, type Unsubscribe, type Vec3 } from "../index.ts";
import { type Physics, physicsOf } from "../physics/index.ts";
import { type ColliderOptions, Colliders } from "./colliders.ts";
import { type Destructible, type DestructibleTypes, WORLD_METRES } from "./definitions.ts";
import { walkRay } from "./rays.ts";
import { type CellBits, firstBit } from "./rows.ts";
import type { ChunkState } from "./sights.ts";
import { checkedPoint, checkedPose, type FullPose, inverse, nearestOf, toCells, toWorld, ZERO } from "./space.ts";
import type { Placed, Structure } from "./structure.ts";
import { forEachWordIn } from "./volumes.ts";
import { Whereabouts } from "./whereabouts.ts";

const { along, dot, minus, turned } = geometry;

/** Where a ray meets a live cell. */
export interface CellHit<E> {
  readonly entity: E;
  readonly metres: number;
  readonly point: Vec3;
  /** Out of the cell's face, and zero for a ray that starts inside. */
  readonly normal: Vec3;
  readonly cell: Vec3;
  readonly material: string;
}

/** What both sides know of destructibles. `E` is that side's kind of entity. */
export abstract class Destruction<E extends Placed, S extends Structure<E> = Structure<E>> {
  /** @internal In the order of their names, which is the same on both sides. */
  protected readonly types: readonly Destructible[];
  /** @internal */
  protected readonly physics: Physics | undefined;
  /** @internal By entity. */
  protected readonly structures = new Map<object, S>();
  /** @internal */
  protected readonly whereabouts = new Whereabouts<S>();
  /** @internal */
  protected readonly colliders: Colliders<S> | undefined;
  /** @internal */
  protected readonly subscriptions: Unsubscribe[] = [];

  /** @internal */
  constructor(side: Server | Client, types: DestructibleTypes, options: ColliderOptions) {
    for (const [name, type] of Object.entries(types))
      if (type?.rules === undefined) throw new TypeError(`createDestruction: ${name} was not made by destructible()`);
    this.types = Object.keys(types)
      .sort()
      .map((name) => types[name]);
    this.physics = physicsOf(side);
    const poseAt = (structure: S, time: number): FullPose => this.colliderPose(structure, time);
    this.colliders = this.physics && new Colliders(this.physics, this.whereabouts, poseAt, options);
    if (this.physics) return;
    const check = (): void => {
      if (physicsOf(side) === undefined) return;
      stop();
      throw new Error(
        "createDestruction was called before createPhysics, so nothing collides with its cells. Call it after",
      );
    };
    const stop = "peers" in side ? side.onTick(check) : side.onFrame(check);
    this.subscriptions.push(stop);
  }

  /** An entity's cells. While it is undamaged, they are its type's grid. */
  cellsOf(entity: E): CellBits {
    return this.structureOf(entity, "cellsOf").cells;
  }

  /** The share of an entity's cells that is left, from 0 to 1. */
  remainingOf(entity: E): number {
    const { removedCount, type } = this.structureOf(entity, "remainingOf");
    return 1 - removedCount / type.rules.cellCount;
  }

  /** An entity's boxes and dirty chunks. There are none without physics, or while its tiles are not loaded. */
  chunksOf(entity: E): ChunkState[] {
    return this.colliders?.describe(this.structureOf(entity, "chunksOf")) ?? [];
  }

  /** Whether an entity is one of these destructibles. */
  has(entity: object | undefined): entity is E {
    return entity !== undefined && this.structures.has(entity);
  }

  /** The first live cell that a ray meets: as they are now on a server, and as they are drawn on a client. */
  castRay(from: Readonly<Vec3>, direction: Readonly<Vec3>, maxMetres: number): CellHit<E> | undefined {
    const start = checkedPoint("from", from);
    const length = Math.sqrt(dot(checkedPoint("direction", direction), direction));
    if (length === 0) throw new RangeError("direction: expected a vector that is not zero");
    const unit = along(ZERO, direction, 1 / length);
    let metres = Math.min(within("maxMetres", maxMetres, 0, Infinity), 4 * WORLD_METRES);
    let hit: CellHit<E> | undefined;
    for (const structure of this.whereabouts.along(start, along(start, unit, metres), 0, () => metres)) {
      const { grid, entity } = structure;
      const pose = this.shownPose(structure);
      const way = along(ZERO, turned(unit, inverse(pose.rotation)), 1 / grid.cellMetres);
      const crossing = walkRay(structure.cells, toCells(grid, pose, start), way, metres);
      // A tie goes to the lower id, since the two sides hold them in different orders.
      if (!crossing || (hit && crossing.distance === metres && hit.entity.id < entity.id)) continue;
      const { cell } = crossing;
      metres = crossing.distance;
      const material = grid.materialNames[grid.materialAt(cell.x, cell.y, cell.z)];
      const normal = turned(crossing.normal, pose.rotation);
      hit = { entity, metres, point: along(start, unit, metres), normal, cell, material };
    }
    return hit;
  }

  /** Each destructible with a live cell in a capsule or sphere, and its point that is nearest to the axis. */
  overlap(volume: geometry.Capsule): { entity: E; point: Vec3 }[] {
    const [start, end] = [checkedPoint("from", volume.from), checkedPoint("to", volume.to)];
    const found: { entity: E; point: Vec3 }[] = [];
    for (const structure of this.whereabouts.along(start, end, within("radius", volume.radius, 0, 1000))) {
      const { grid, cells, entity } = structure;
      const pose = this.shownPose(structure);
      const axis = { from: toCells(grid, pose, start), to: toCells(grid, pose, end), radius: 0 };
      const radius = volume.radius / grid.cellMetres;
      let [nearest, least]: [Vec3 | undefined, number] = [undefined, radius * radius];
      forEachWordIn({ ...axis, radius: radius + 1 }, grid.size, (at, mask, x, y, z) => {
        for (let left = mask & cells.words[at]; left !== 0; left &= left - 1) {
          const min = { x: x + firstBit(left), y, z };
          const onAxis = geometry.nearestIn(axis, { x: min.x + 0.5, y: y + 0.5, z: z + 0.5 });
          const point = nearestOf({ min, max: { x: min.x + 1, y: y + 1, z: z + 1 } }, onAxis);
          const gap = minus(point, onAxis);
          if (dot(gap, gap) <= least) [nearest, least] = [point, dot(gap, gap)];
        }
      });
      if (nearest) found.push({ entity, point: toWorld(grid, pose, nearest) });
    }
    return found;
  }

  /** Stops following the entities, and removes their colliders. A server's closes with it. */
  close(): void {
    for (const unsubscribe of this.subscriptions.splice(0)) unsubscribe();
    this.colliders?.close();
    for (const structure of this.structures.values()) this.whereabouts.unfile(structure);
    this.structures.clear();
  }

  /** @internal Where rays meet it. */
  protected abstract shownPose(structure: S): FullPose;

  /** @internal Where its fields, as clients get them, put it. */
  protected abstract fieldPose(structure: S): FullPose;

  /** @internal */
  protected colliderPose(structure: S, time: number): FullPose {
    const { poseAt } = structure.type.rules;
    return poseAt ? checkedPose(poseAt(time, structure.entity as never)) : this.fieldPose(structure);
  }

  /** @internal */
  protected structureOf(entity: object, call: string): S {
    const structure = this.structures.get(entity);
    if (structure) return structure;
    throw new Error(`${call}: this entity must be alive, and of a type that was given to createDestruction`);
  }

  /** @internal For one that has come, or moved. */
  protected place(structure: S | undefined): void {
    if (structure === undefined) return;
    this.structures.set(structure.entity, structure);
    this.whereabouts.file(structure);
    this.colliders?.review(structure);
  }

  /** @internal */
  protected displace(structure: S): void {
    this.structures.delete(structure.entity);
    this.whereabouts.unfile(structure);
    this.colliders?.drop(structure);
  }
}
