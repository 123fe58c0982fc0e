import type { Entity, Peer } from "../index.ts";
import { FETCHED_BRICKS } from "./bricks.ts";
import { compress, decompress } from "./compression.ts";
import type { Cut } from "./cut.ts";
import { CellSnapshot, CellsComing, type Destructible, MAX_OPEN_FETCHES } from "./definitions.ts";
import { NumberReader, NumberWriter } from "./numbers.ts";
import type { CellBits } from "./rows.ts";
import type { Structure } from "./structure.ts";

/** A tick compresses this many bricks, and as many more as its hits have changed, so that it always catches up. */
const BRICKS_PER_TICK = 16;

interface Fetch {
  readonly peer: Peer;
  readonly ticket: number;
  readonly target: Entity;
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

export function unpackPiece(
  types: readonly Destructible[],
  bytes: ArrayLike<number>,
): { type: Destructible; cells: CellBits } {
  const reader = new NumberReader(bytes);
  const [typeIndex, x, y, z, endX, endY, endZ] = Array.from({ length: 7 }, () => reader.natural());
  const bounds = { min: { x, y, z }, max: { x: endX, y: endY, z: endZ } };
  const type = types[typeIndex];
  return { type, cells: decompress(type.grid, reader.rest, bounds) };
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
    for (const brick of FETCHED_BRICKS.touchedBy(structure.grid, cut)) packed.stale.add(brick);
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
    const fetch = { peer, ticket, target };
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
      for (const fetch of fetches) this.send(fetch, bricks);
    }
  }

  send(fetch: Fetch, bricks: Iterable<readonly [number, Uint8Array]>): void {
    const { peer, ticket, target } = fetch;
    if (!peer.connected) return;
    const records = Array.from(bricks, ([brick, bytes]) => ({ ticket, brick, bytes }));
    const open = this.open.get(peer);
    // One that has despawned meanwhile has no bricks, and must not be taken for whole.
    peer.send(CellsComing, target.alive ? { target, ticket, parts: records.length } : { ticket });
    if (records.length === 0) open?.delete(fetch);
    else
      peer.stream(CellSnapshot, records, {
        onProgress: ({ handled }) => handled === records.length && open?.delete(fetch),
      });
  }
}
