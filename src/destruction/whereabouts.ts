import { geometry, type Place, tileGrid, type Vec3 } from "../index.ts";
import { WORLD_METRES } from "./definitions.ts";
import { centreOf, distanceBetween, toWorld } from "./space.ts";
import type { Structure } from "./structure.ts";

const SQUARE_METRES = 32;
/** One with a `poseAt` has its entity's position brought up to date once that is this far off. */
export const LAG_METRES = 4;
/** Up to this many are quicker to try one by one than to look up. */
const FEW = 8;

/** A circle on the ground that holds a structure, by its entity's fields. */
export function footprintOf({ grid, entity, radiusMetres, type }: Structure): { centre: Vec3; radius: number } {
  if (!type.rules.poseAt) return { centre: toWorld(grid, entity, centreOf(grid.bounds)), radius: radiusMetres };
  const offset = geometry.lengthOf(geometry.along(grid.origin, centreOf(grid.bounds), grid.cellMetres));
  return { centre: { ...entity.position }, radius: offset + radiusMetres + 2 * LAG_METRES };
}

/** Finds structures by where they are, so that those elsewhere cost nothing. */
export class Whereabouts<S extends Structure> {
  /** Those with a `poseAt`, which can be anywhere at the time that is asked about. */
  readonly movers = new Set<S>();
  private readonly squares = tileGrid({ sizeMetres: SQUARE_METRES, reachMetres: WORLD_METRES + 20_000 });
  private readonly bySquare = new Map<number, Set<S>>();
  private readonly filed = new Map<S, number[]>();

  file(structure: S): void {
    this.unfile(structure);
    const { centre, radius } = footprintOf(structure);
    const ids: number[] = [];
    this.squares.forEachNear(centre, radius, (id) => {
      ids.push(id);
      this.bySquare.set(id, (this.bySquare.get(id) ?? new Set<S>()).add(structure));
    });
    this.filed.set(structure, ids);
    if (structure.type.rules.poseAt) this.movers.add(structure);
  }

  unfile(structure: S): void {
    for (const id of this.filed.get(structure) ?? []) {
      const others = this.bySquare.get(id);
      if (others?.delete(structure) && others.size === 0) this.bySquare.delete(id);
    }
    this.filed.delete(structure);
    this.movers.delete(structure);
  }

  /** At least those within a radius of a place. */
  near(place: Place, radiusMetres: number): Set<S> {
    if (this.filed.size <= FEW || (2 * radiusMetres) ** 2 > this.filed.size * 16 * SQUARE_METRES ** 2)
      return new Set(this.filed.keys());
    const found = new Set(this.movers);
    this.squares.forEachNear(place, radiusMetres, (id) => {
      for (const structure of this.bySquare.get(id) ?? []) found.add(structure);
    });
    return found;
  }

  /** At least those within a radius of a segment, from its start on. `maxMetres` can end the search early. */
  *along(from: Readonly<Vec3>, to: Readonly<Vec3>, radiusMetres: number, maxMetres = () => Infinity): Iterable<S> {
    const metres = distanceBetween(from, to);
    const steps = Math.ceil(metres / SQUARE_METRES) || 1;
    const way = geometry.minus(to, from);
    const reach = radiusMetres + Math.hypot(way.x, way.z) / steps / 2;
    const given = new Set<S>();
    for (let step = 0; step < steps && (step * metres) / steps <= maxMetres() && given.size < this.filed.size; step++) {
      const isLong = FEW * step > this.filed.size;
      for (const structure of isLong
        ? this.filed.keys()
        : this.near(geometry.along(from, way, (step + 0.5) / steps), reach)) {
        if (given.has(structure)) continue;
        given.add(structure);
        yield structure;
      }
    }
  }
}
