import { geometry, type Tile, type Unsubscribe } from "../index.ts";
import type { Collider, Physics, Pose, Solid } from "../physics/index.ts";
import { capsuleOf, type FoliageInstance, indexOf, tileOf } from "./instance.ts";
import type { Stand } from "./stand.ts";

/** Each collider costs Rapier time in every step, and each part of one costs time when it is made again. */
const STRIP_INSTANCES = 64;

interface Strips {
  readonly tile: Tile;
  readonly colliders: (Collider | undefined)[];
  readonly stale: Set<number>;
}

function solidOf(instance: FoliageInstance, { position: origin }: Pose): Solid & Pose {
  const { from, to, radius: exact } = capsuleOf(instance);
  const axis = geometry.minus(to, from);
  const radius = Math.max(0.001, exact);
  return {
    capsule: { radius, height: Math.sqrt(geometry.dot(axis, axis)) + 2 * radius },
    position: geometry.minus(geometry.along(from, axis, 0.5), origin),
    rotation: instance.rotation,
  };
}

/** Gives the standing trunks of each tile that physics has loaded a few colliders, one for each strip of the tile. */
export class TrunkColliders {
  readonly stop: Unsubscribe;
  private readonly byTile = new Map<number, Strips>();
  private readonly changed = new Set<Strips>();
  private readonly physics: Physics;
  private readonly stand: Stand;

  constructor(physics: Physics, stand: Stand) {
    this.physics = physics;
    this.stand = stand;
    this.stop = physics.tiles.add({
      name: `the colliders of ${stand.definition.name}`,
      onLoad: (tile) => {
        this.byTile.set(tile.id, { tile, colliders: [], stale: new Set() });
        this.renewTile(tile);
        this.flush();
      },
      onUnload: ({ id }) => {
        const strips = this.byTile.get(id) as Strips;
        for (const collider of strips.colliders) collider?.remove();
        this.changed.delete(strips);
        this.byTile.delete(id);
      },
    });
  }

  /** Notes that an instance has fallen or grown. */
  renew(id: number): void {
    const strips = this.byTile.get(tileOf(id));
    if (strips === undefined) return;
    strips.stale.add(Math.floor(indexOf(id) / STRIP_INSTANCES));
    this.changed.add(strips);
  }

  /** Notes that a tile's instances have come or gone. */
  renewTile(tile: Tile): void {
    const strips = this.byTile.get(tile.id);
    if (strips === undefined) return;
    const count = Math.max(strips.colliders.length, (this.stand.patchOf(tile)?.count ?? 0) / STRIP_INSTANCES);
    for (let strip = 0; strip < count; strip++) strips.stale.add(strip);
    this.changed.add(strips);
  }

  /** Makes each strip that has changed once more, however many of its instances did. */
  flush(): void {
    if (this.changed.size === 0) return;
    for (const strips of this.changed) {
      this.changed.delete(strips);
      for (const strip of strips.stale) this.build(strips, strip);
      strips.stale.clear();
    }
  }

  private build({ tile, colliders }: Strips, strip: number): void {
    const pose = { position: { x: tile.minX, y: 0, z: tile.minZ } };
    const solids = this.stand
      .standingAmong(tile, strip * STRIP_INSTANCES, (strip + 1) * STRIP_INSTANCES)
      .filter(({ kind }) => kind.blocks)
      .map((instance) => solidOf(instance, pose));
    colliders[strip]?.remove();
    colliders[strip] = solids.length > 0 ? this.physics.addCollider(solids, pose) : undefined;
  }
}
