import type { Entity, Peer, Vec3 } from "../index.ts";
import { FETCHED_BRICKS } from "./bricks.ts";
import { compress, decompress } from "./compression.ts";
import { Cut } from "./cut.ts";
import { CellSnapshot, CellsComing, type Destructible, MAX_OPEN_FETCHES } from "./definitions.ts";
import type { CellGrid } from "./grid.ts";
import { NumberReader, NumberWriter } from "./numbers.ts";
import { CellBits } from "./rows.ts";
import { AXES } from "./space.ts";
import type { Structure } from "./structure.ts";

/** A tick compresses this many bricks, and as many more as its hits have changed, so that it always catches up. */
const BRICKS_PER_TICK = 16;

export interface Brick {
  readonly brick: number;
  readonly bytes: Uint8Array;
}

/** A wish for something's cells: a client's, or another zone's. */
export interface Fetch {
  deliver(bricks: Brick[]): void;
}

/** One structure's damaged bricks. Each is compressed when it is first asked for, and serves every client until it changes. */
interface Packed {
  readonly bricks: Map<number, Uint8Array>;
  readonly stale: Set<number>;
}

/** A piece's type, its bounds and its cells. */
export function packPiece(typeIndex: number, { grid }: Destructible, cells: CellBits): Uint8Array {
  const { min, max } = cells.bounds;
  const writer = new NumberWriter();
  for (const number of [typeIndex, min.x, min.y, min.z, max.x, max.y, max.z]) writer.natural(number);
  return Uint8Array.from([...writer.bytes, ...compress(grid, cells, cells.bounds)]);
}

/** Gives `undefined` for what is no piece of any of the types. */
export function unpackPiece(
  types: readonly Destructible[],
  bytes: ArrayLike<number>,
): { type: Destructible; cells: CellBits } | undefined {
  const reader = new NumberReader(bytes);
  const [typeIndex, x, y, z, endX, endY, endZ] = Array.from({ length: 7 }, () => reader.natural());
  const bounds = { min: { x, y, z }, max: { x: endX, y: endY, z: endZ } };
  const type = types.at(typeIndex);
  const fits = ({ grid, rules }: Destructible, axis: keyof Vec3): boolean => {
    const [min, max] = [bounds.min[axis], bounds.max[axis]];
    return min < max && max <= Math.min(grid.size[axis], min + rules.pieceCells);
  };
  if (type === undefined || !AXES.every((axis) => fits(type, axis))) return undefined;
  const cells = decompress(type.grid, reader.rest, bounds);
  return cells.count > 0 ? { type, cells } : undefined;
}

/** Puts a compressed brick into `cells`, which are copied first if they are still the grid's own. */
export function withBrick(grid: CellGrid, cells: CellBits, brick: number, bytes: ArrayLike<number>): CellBits {
  if (!FETCHED_BRICKS.has(grid, brick)) return cells;
  const own = cells === grid ? new CellBits(grid.bounds, grid.words.slice()) : cells;
  const { words } = decompress(grid, bytes, FETCHED_BRICKS.rangeOf(grid, brick));
  FETCHED_BRICKS.forEachWord(grid, brick, (at, row) => {
    own.words[at] = words[row];
  });
  return own;
}

/** A structure's damaged bricks, all at once and as plain arrays. */
export function packBricks({ grid, cells }: Structure): { brick: number; bytes: number[] }[] {
  return Array.from(FETCHED_BRICKS.touchedBy(grid, Cut.between(grid, cells)), (brick) => ({
    brick,
    bytes: [...compress(grid, cells, FETCHED_BRICKS.rangeOf(grid, brick))],
  }));
}

export function unpackBricks(grid: CellGrid, bricks: readonly { brick: number; bytes: ArrayLike<number> }[]): CellBits {
  return bricks.reduce<CellBits>((cells, { brick, bytes }) => withBrick(grid, cells, brick, bytes), grid);
}

/** Answers clients that ask for the present state of something. */
export class Snapshots {
  private readonly packed = new Map<Structure, Packed>();
  /** In the order of their turns. */
  private readonly waiting = new Map<Structure, Fetch[]>();
  private readonly open = new WeakMap<Peer, Set<object>>();
  private extraBricks = 0;

  get isIdle(): boolean {
    return this.waiting.size === 0;
  }

  noteChanged(structure: Structure, cut: Cut): void {
    const packed = this.packed.get(structure) ?? { bricks: new Map(), stale: new Set<number>() };
    const before = packed.stale.size;
    this.packed.set(structure, packed);
    FETCHED_BRICKS.touchedBy(structure.grid, cut, packed.stale);
    if (this.waiting.has(structure)) this.extraBricks += packed.stale.size - before;
  }

  /** It has no damage any more. */
  clear(structure: Structure): void {
    this.packed.delete(structure);
  }

  /** Refuses, unless the peer may have one more on its way. */
  admit(peer: Peer, ticket: number, target: Entity | undefined): Fetch | undefined {
    const open = this.open.get(peer) ?? new Set();
    this.open.set(peer, open);
    if (target === undefined || open.size >= MAX_OPEN_FETCHES) return void peer.send(CellsComing, { ticket });
    const fetch: Fetch = { deliver: (bricks) => send(peer, target, ticket, bricks, () => open.delete(fetch)) };
    open.add(fetch);
    return fetch;
  }

  enqueue(structure: Structure, fetch: Fetch): void {
    this.waiting.set(structure, this.waiting.get(structure) ?? []);
    this.waiting.get(structure)?.push(fetch);
  }

  /** Call it when every change so far has been sent. */
  answer(): void {
    let budget = BRICKS_PER_TICK + this.extraBricks;
    this.extraBricks = 0;
    for (const [structure, fetches] of this.waiting) {
      const { grid, cells } = structure;
      const { bricks = new Map<number, Uint8Array>(), stale = new Set<number>() } = this.packed.get(structure) ?? {};
      for (const brick of stale) {
        if (budget-- <= 0) break;
        bricks.set(brick, compress(grid, cells, FETCHED_BRICKS.rangeOf(grid, brick)));
        stale.delete(brick);
      }
      if (stale.size > 0) continue;
      this.waiting.delete(structure);
      const all = Array.from(bricks, ([brick, bytes]) => ({ brick, bytes }));
      for (const fetch of fetches) fetch.deliver(all);
    }
  }
}

function send(peer: Peer, target: Entity, ticket: number, bricks: readonly Brick[], onDone: () => void): void {
  if (!peer.connected) return;
  const records = bricks.map((brick) => ({ ticket, ...brick }));
  // One that has despawned meanwhile has no bricks, and must not be taken for whole.
  peer.send(CellsComing, target.alive ? { target, ticket, parts: records.length } : { ticket });
  if (records.length === 0) onDone();
  else peer.stream(CellSnapshot, records, { onProgress: ({ handled }) => handled === records.length && onDone() });
}
