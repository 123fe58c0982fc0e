import { setting } from "../core/errors.ts";
import { type Entity, geometry, Random, type Server, type Unsubscribe, type Vec3 } from "../index.ts";
import type { Physics } from "../physics/index.ts";
import { mergeBoxes } from "./boxes.ts";
import { Debris, type Destructible } from "./definitions.ts";
import { toSolids } from "./hull.ts";
import type { CellBits } from "./rows.ts";
import { centreOf, type FullPose, perAxis, toLocal, toWorld, volumeOf } from "./space.ts";

export interface DebrisOptions {
  /** A piece with less than this many cubic metres is a crumb (default 0.5). */
  readonly minPieceVolume?: number;
  /** The most pieces at once; the oldest makes room for a new one (default 32). */
  readonly maxPieces?: number;
  /** How long a piece lasts (default 10). */
  readonly pieceSeconds?: number;
}

export interface Piece {
  readonly entity: Entity<typeof Debris>;
  readonly type: Destructible;
  readonly cells: CellBits;
  readonly endTime: number;
  packed?: Uint8Array;
  removeBody?: Unsubscribe;
}

/** Contacts between two bodies cost the product of their boxes. */
const MAX_BODY_BOXES = 16;
/** Keeps a piece from jamming against those that were cut from beside it. */
const INSET_CELLS = 0.15;
/** A nudge, so that a block that is cut clean off topples instead of standing on its stump. */
const NUDGE_METRES_PER_SECOND = 0.8;
/** No more pieces break off while this many hang in the air, waiting for the colliders where they were to go. */
const MAX_WAITING = 2;

/** A piece's entity is at the middle of its cells, so that it is drawn turning about that. */
export const pivotOf = ({ grid }: Destructible, cells: CellBits): Vec3 => toLocal(grid, centreOf(cells.bounds));

/** The shape that a piece collides as: its largest boxes. */
export function shapeOfPiece(type: Destructible, cells: CellBits): ReturnType<typeof toSolids> {
  const boxes = mergeBoxes(cells, cells.bounds).sort((a, b) => volumeOf(b) - volumeOf(a));
  return toSolids(type.grid, boxes.slice(0, MAX_BODY_BOXES), pivotOf(type, cells), INSET_CELLS);
}

/** A server's large debris. */
export class Pieces {
  /** Oldest first. */
  readonly all = new Map<object, Piece>();
  private readonly waiting = new Map<Piece, { isClear(): boolean; readonly velocity: Readonly<Vec3> }>();
  private readonly server: Server;
  private readonly physics: Physics;
  private readonly minVolume: number;
  private readonly maxCount: number;
  private readonly seconds: number;
  private readonly random = new Random(1);

  constructor(server: Server, physics: Physics, options: DebrisOptions) {
    this.server = server;
    this.physics = physics;
    this.minVolume = setting("minPieceVolume", options.minPieceVolume, 0.5, 0, Infinity);
    this.maxCount = setting("maxPieces", options.maxPieces, 32, 1, 4096);
    this.seconds = setting("pieceSeconds", options.pieceSeconds, 10, 0.1, 86_400);
  }

  get hasRoom(): boolean {
    return this.waiting.size < MAX_WAITING;
  }

  isLarge({ grid }: Destructible, cellCount: number): boolean {
    return cellCount * grid.cellMetres ** 3 >= this.minVolume;
  }

  /** It gets its body once `isClear` says that the colliders it came out of no longer hold it. */
  add(
    source: { readonly entity: Entity; readonly type: Destructible; readonly pose: FullPose; readonly velocity: Vec3 },
    cells: CellBits,
    isClear: () => boolean,
  ): Piece {
    const { server } = this;
    const { type, pose, velocity } = source;
    for (const oldest of this.all.values()) {
      if (this.all.size < this.maxCount) break;
      server.despawn(oldest.entity);
    }
    const position = toWorld(type.grid, pose, centreOf(cells.bounds));
    const entity = server.spawn(Debris, { position, rotation: pose.rotation }, { owner: source.entity });
    const piece = { entity, type, cells, endTime: server.time + this.seconds };
    this.all.set(entity, piece);
    this.waiting.set(piece, { isClear, velocity });
    return piece;
  }

  /** Its entity has despawned. */
  forget(entity: object): void {
    const piece = this.all.get(entity);
    if (piece === undefined) return;
    piece.removeBody?.();
    this.all.delete(entity);
    this.waiting.delete(piece);
  }

  update(): void {
    for (const piece of this.all.values()) {
      if (piece.endTime > this.server.time) break;
      this.server.despawn(piece.entity);
    }
    for (const [piece, { isClear, velocity }] of this.waiting) {
      if (!isClear()) continue;
      this.waiting.delete(piece);
      const { entity, type, cells } = piece;
      const massKg = Math.max(0.001, Math.min(1e9, cells.count * type.grid.cellMetres ** 3 * type.rules.density));
      piece.removeBody = this.physics.addBody(entity, {
        shape: shapeOfPiece(type, cells),
        massKg,
        friction: 0.9,
        angularDamping: 1,
      });
      const nudge = perAxis((axis) => (axis === "y" ? 0 : this.random.between(-1, 1) * NUDGE_METRES_PER_SECOND));
      const above = { ...entity.position, y: entity.position.y + (cells.size.y * type.grid.cellMetres) / 4 };
      this.physics.push(entity, geometry.along({ x: 0, y: 0, z: 0 }, velocity, massKg));
      this.physics.push(entity, geometry.along({ x: 0, y: 0, z: 0 }, nudge, massKg), above);
    }
  }
}
