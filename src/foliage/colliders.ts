import { geometry, type Tile, type Unsubscribe } from "../index.ts";
import type { Collider, Physics, Pose, Solid } from "../physics/index.ts";
import { capsuleOf, type FoliageInstance, indexOf, tileOf } from "./instance.ts";
import type { Stand } from "./stand.ts";

/** Each collider costs Rapier time in every step, and each part of one costs time when it is made again. */
const STRIP_INSTANCES = 64;
/** Where one trunk has fallen more will, so a strip that has changed is kept as pieces, which are quicker to make again. */
const PIECE_INSTANCES = 16;
const PIECES = STRIP_INSTANCES / PIECE_INSTANCES;
/** When a whole forest falls or grows at once, its colliders follow over several ticks or frames. */
const MAX_PIECES_PER_FLUSH = 128;

interface Strips {
  readonly tile: Tile;
  /** By piece. That of a whole strip is under its first. */
  readonly colliders: (Collider | undefined)[];
  readonly splitStrips: Set<number>;
  readonly stalePieces: Set<number>;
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
        this.byTile.set(tile.id, { tile, colliders: [], splitStrips: new Set(), stalePieces: new Set() });
        this.renewTile(tile);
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
    const piece = Math.floor(indexOf(id) / PIECE_INSTANCES);
    strips.stalePieces.add(piece);
    this.changed.add(strips);
  }

  /** Makes a tile's colliders afresh, since its instances have come or gone. */
  renewTile(tile: Tile): void {
    const strips = this.byTile.get(tile.id);
    if (strips === undefined) return;
    for (const collider of strips.colliders.splice(0)) collider?.remove();
    strips.splitStrips.clear();
    strips.stalePieces.clear();
    const count = this.stand.patchOf(tile)?.count ?? 0;
    for (let piece = 0; piece * PIECE_INSTANCES < count; piece += PIECES) this.build(strips, piece, STRIP_INSTANCES);
  }

  /** Makes each piece that has changed once more, however many of its instances did. */
  flush(): void {
    if (this.changed.size === 0) return;
    let made = 0;
    for (const strips of this.changed) {
      for (const piece of strips.stalePieces) {
        if (made >= MAX_PIECES_PER_FLUSH) return;
        const strip = Math.floor(piece / PIECES);
        const [first, count] = strips.splitStrips.has(strip) ? [piece, 1] : [strip * PIECES, PIECES];
        strips.splitStrips.add(strip);
        for (let each = first; each < first + count; each++, made++) {
          strips.stalePieces.delete(each);
          this.build(strips, each, PIECE_INSTANCES);
        }
      }
      this.changed.delete(strips);
    }
  }

  private build({ tile, colliders }: Strips, piece: number, count: number): void {
    const pose = { position: { x: tile.minX, y: 0, z: tile.minZ } };
    const solids = this.stand
      .standingAmong(tile, piece * PIECE_INSTANCES, piece * PIECE_INSTANCES + count)
      .filter(({ kind }) => kind.blocks)
      .map((instance) => solidOf(instance, pose));
    colliders[piece]?.remove();
    colliders[piece] = solids.length > 0 ? this.physics.addCollider(solids, pose) : undefined;
  }
}
