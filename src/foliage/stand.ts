import { within } from "../core/errors.ts";
import { geometry, type Peer, type Place, type Tile, type Vec3 } from "../index.ts";
import type { Foliage } from "./definition.ts";
import { capsuleOf, type FoliageInstance, indexOf, metresTo, tileOf } from "./instance.ts";
import type { FoliageKind } from "./kinds.ts";
import type { Patch } from "./placement/patch.ts";

/** Where a query meets an instance. */
export interface FoliageContact<Kind extends FoliageKind = FoliageKind> {
  readonly instance: FoliageInstance<Kind>;
  readonly point: Vec3;
  /** From the query's start. */
  readonly metres: number;
}

const MAX_QUERY_METRES = 4096;

/** The squared distance along the ground from a point to a segment. */
function groundGapSquared(x: number, z: number, { from, to }: geometry.Capsule): number {
  const stepX = to.x - from.x;
  const stepZ = to.z - from.z;
  const along = ((x - from.x) * stepX + (z - from.z) * stepZ) / (stepX * stepX + stepZ * stepZ) || 0;
  const share = Math.max(0, Math.min(1, along));
  return (x - from.x - share * stepX) ** 2 + (z - from.z - share * stepZ) ** 2;
}

/** The instances of a foliage that are standing, as far as one side knows. Those that are entities count too. */
export abstract class Stand<Kind extends FoliageKind = FoliageKind> {
  readonly definition: Foliage<Kind>;

  /** @internal */
  constructor(definition: Foliage<Kind>) {
    this.definition = definition;
  }

  /** The instance with an id, standing or not. A client finds only those in the tiles that it shows. */
  instance(id: number): FoliageInstance<Kind> | undefined {
    const tile = Number.isInteger(id) ? this.definition.grid.tileWithId(tileOf(id)) : undefined;
    const patch = tile && this.patchOf(tile);
    return patch && indexOf(id) < patch.count ? (patch.instance(indexOf(id)) as FoliageInstance<Kind>) : undefined;
  }

  abstract isFelled(instance: FoliageInstance): boolean;

  /** Those that stand in a tile. */
  standingIn(tile: Tile): FoliageInstance<Kind>[] {
    return this.standingAmong(tile, 0, Infinity);
  }

  /** Those that stand within a radius of a place, nearest first. */
  near(place: Place, radiusMetres: number): FoliageInstance<Kind>[] {
    const point = geometry.toWorldPoint(place, "near");
    const found: { instance: FoliageInstance<Kind>; metres: number }[] = [];
    this.visit({ from: point, to: point, radius: radiusMetres }, (instance) => {
      const metres = metresTo(instance, point);
      if (metres <= radiusMetres && !this.isFelled(instance)) found.push({ instance, metres });
    });
    return found.sort((a, b) => a.metres - b.metres).map(({ instance }) => instance);
  }

  /** The first collider that a ray meets, of the instances that pass `filter`. */
  castRay(
    origin: Place,
    direction: Place,
    maxMetres: number,
    filter?: (instance: FoliageInstance<Kind>) => boolean,
  ): FoliageContact<Kind> | undefined {
    const from = geometry.toWorldPoint(origin, "castRay: origin");
    const way = geometry.toWorldPoint(direction, "castRay: direction");
    // A line of sight between two things in one place has no direction.
    if (maxMetres === 0) return undefined;
    const length = within("castRay: the direction's length", geometry.lengthOf(way), 1e-12, Number.MAX_VALUE);
    const unit = { x: way.x / length, y: way.y / length, z: way.z / length };
    const to = geometry.along(from, unit, within("castRay: maxMetres", maxMetres, 0, MAX_QUERY_METRES));
    let first: FoliageContact<Kind> | undefined;
    this.visit({ from, to, radius: 0 }, (instance) => {
      const contact =
        instance.kind.collider && geometry.castRay(from, unit, first?.metres ?? maxMetres, capsuleOf(instance));
      if (contact && !this.isFelled(instance) && (filter?.(instance) ?? true))
        first = { instance, point: contact.point, metres: contact.distance };
    });
    return first;
  }

  /** The colliders that a capsule overlaps, nearest to its start first. A sphere has the same `from` and `to`. */
  overlap({
    from,
    to,
    radius,
  }: {
    readonly from: Place;
    readonly to: Place;
    readonly radius: number;
  }): FoliageContact<Kind>[] {
    const volume = {
      from: geometry.toWorldPoint(from, "overlap: from"),
      to: geometry.toWorldPoint(to, "overlap: to"),
      radius,
    };
    const found: FoliageContact<Kind>[] = [];
    this.visit(volume, (instance) => {
      const contact = instance.kind.collider && geometry.overlap(volume, capsuleOf(instance));
      if (contact && !this.isFelled(instance)) found.push({ instance, point: contact.point, metres: contact.distance });
    });
    return found.sort((a, b) => a.metres - b.metres);
  }

  /** @internal Those that stand, from one index of a tile up to another. */
  standingAmong(tile: Tile, first: number, end: number): FoliageInstance<Kind>[] {
    const patch = this.patchOf(tile);
    const standing: FoliageInstance<Kind>[] = [];
    for (let index = first; patch !== undefined && index < Math.min(end, patch.count); index++) {
      const instance = patch.instance(index) as FoliageInstance<Kind>;
      if (!this.isFelled(instance)) standing.push(instance);
    }
    return standing;
  }

  /** @internal Whether a peer gets a tile. Only a server knows of any that does. */
  isSeenBy(_peer: Peer, _tile: number): boolean {
    return false;
  }

  /** @internal A tile's instances, if this side can tell which of them stand. */
  abstract patchOf(tile: Tile): Patch | undefined;

  /** Visits each instance whose collider could touch a capsule, judged by where it stands on the ground. */
  private visit(volume: geometry.Capsule, visit: (instance: FoliageInstance<Kind>) => void): void {
    const { grid, layout } = this.definition;
    const { from, to } = volume;
    const reach = within("radius", volume.radius, 0, MAX_QUERY_METRES) + layout.overhangMetres;
    const half = within("length", Math.hypot(to.x - from.x, to.z - from.z), 0, MAX_QUERY_METRES + 1) / 2;
    const [minX, maxX] = [Math.min(from.x, to.x) - reach, Math.max(from.x, to.x) + reach];
    const size = grid.sizeMetres;
    grid.forEachNear({ x: (from.x + to.x) / 2, y: (from.z + to.z) / 2 }, half + reach, (_id, column, row) => {
      const gapSquared = groundGapSquared((column + 0.5) * size, (row + 0.5) * size, volume);
      const patch = gapSquared <= (reach + Math.SQRT1_2 * size) ** 2 ? this.patchOf(grid.tile(column, row)) : undefined;
      if (patch === undefined) return;
      for (let index = patch.firstFrom(minX), end = patch.firstFrom(maxX + 1e-6); index < end; index++) {
        if (groundGapSquared(patch.xOf(index), patch.zOf(index), volume) <= reach * reach)
          visit(patch.instance(index) as FoliageInstance<Kind>);
      }
    });
  }
}
