// What can happen to cells, in whole numbers, so that both sides do exactly the same. Each is a list of varints:
//
//   sphere    kind, strength?, centre (3), radius                      in quarters of a cell
//   capsule   kind, strength?, one end (3), the way to the other (3), radius
//   box       kind, strength?, centre (3), half sides (3), rotation (4)
//   crumb     kind, a cell: all that is joined to it within its block goes
//   piece     the same, and becomes the next of the event's pieces
//   restore   kind
//
// A hit's kind has 8 added if a strength follows. Without one, it is 1.

import { geometry, type Vec3 } from "../index.ts";
import { Cut } from "./cut.ts";
import { STRENGTH_STEPS } from "./definitions.ts";
import { CellBits, firstBit, lowBits, runsAt } from "./rows.ts";
import { blockAt, type FullPose, inverse, normalised, product, toCells } from "./space.ts";
import type { Structure } from "./structure.ts";
import { forEachWordIn, scaled, type Volume } from "./volumes.ts";

export const [SPHERE, CAPSULE, BOX, CRUMB, PIECE, RESTORE] = [0, 1, 2, 3, 4, 5];
const WITH_STRENGTH = 8;
const NUMBERS = [4, 7, 10, 1, 1, 0];
const STEPS_PER_CELL = 4;
const TURN_STEPS = 8000;

/** A kind and its numbers. */
export type Change = readonly number[];

export function writeNumbers(bytes: number[], numbers: readonly number[]): void {
  for (const number of numbers) {
    let left = (number << 1) ^ (number >> 31);
    for (; left >>> 7 !== 0; left >>>= 7) bytes.push((left & 127) | 128);
    bytes.push(left);
  }
}

export class NumberReader {
  at = 0;
  private readonly bytes: ArrayLike<number>;

  constructor(bytes: ArrayLike<number>) {
    this.bytes = bytes;
  }

  read(count: number): number[] {
    return Array.from({ length: count }, () => {
      let value = 0;
      for (let shift = 0, byte = 128; byte >= 128; shift += 7) {
        byte = this.bytes[this.at++];
        value |= (byte & 127) << shift;
      }
      return (value >>> 1) ^ -(value & 1);
    });
  }
}

export function* readChanges(bytes: ArrayLike<number>): Generator<Change> {
  for (const reader = new NumberReader(bytes); reader.at < bytes.length; ) {
    const [kind] = reader.read(1);
    yield [kind, ...reader.read(NUMBERS[kind % WITH_STRENGTH] + (kind >= WITH_STRENGTH ? 1 : 0))];
  }
}

export const isHit = ([kind]: Change): boolean => kind % WITH_STRENGTH <= BOX;

/** Rounds a volume in the world into a structure's own space. */
export function toHit({ grid, type }: Structure, pose: FullPose, volume: Volume, strength: number): Change {
  const steps = (cells: number): number => Math.round(cells * STEPS_PER_CELL) | 0;
  const parts = ({ x, y, z }: Readonly<Vec3>): number[] => [x, y, z];
  const point = (world: Readonly<Vec3>): number[] => parts(toCells(grid, pose, world)).map(steps);
  const length = (metres: number): number => steps(metres / grid.cellMetres);
  // More than the toughest material needs would change nothing.
  const enough = Math.max(STRENGTH_STEPS, ...type.rules.toughness.filter(Number.isFinite));
  const force = Math.min(enough, Math.round(strength * STRENGTH_STEPS));
  const start = (kind: number): number[] => (force === STRENGTH_STEPS ? [kind] : [kind + WITH_STRENGTH, force]);
  if ("half" in volume) {
    const { x, y, z, w } = product(inverse(pose.rotation), volume.rotation);
    const turn = [x, y, z, w].map((part) => Math.round(part * TURN_STEPS) | 0);
    return [...start(BOX), ...point(volume.centre), ...parts(volume.half).map(length), ...turn];
  }
  const from = point(volume.from);
  const way = point(volume.to).map((end, axis) => end - from[axis]);
  const isSphere = way.every((part) => part === 0);
  return [...start(isSphere ? SPHERE : CAPSULE), ...from, ...(isSphere ? [] : way), length(volume.radius)];
}

function volumeOfHit(kind: number, numbers: Change): Volume {
  const cells = (at: number): number => numbers[at] / STEPS_PER_CELL;
  const point = (at: number): Vec3 => ({ x: cells(at), y: cells(at + 1), z: cells(at + 2) });
  const from = point(0);
  if (kind === SPHERE) return { from, to: from, radius: cells(3) };
  if (kind === CAPSULE) return { from, to: geometry.along(from, point(3), 1), radius: cells(6) };
  const [x, y, z, w] = numbers.slice(6);
  return { centre: from, half: point(3), rotation: normalised({ x, y, z, w }) };
}

export function applyHit(structure: Structure, hit: Change): Cut {
  const { grid, type } = structure;
  const hasStrength = hit[0] >= WITH_STRENGTH;
  const volume = volumeOfHit(hit[0] % WITH_STRENGTH, hit.slice(hasStrength ? 2 : 1));
  const cellsAcross = "half" in volume ? 2 * Math.max(volume.half.x, volume.half.y, volume.half.z) : 2 * volume.radius;
  const reaches = type.rules.toughness.map((toughness) =>
    Math.min(1, (hasStrength ? hit[1] : STRENGTH_STEPS) / toughness),
  );
  const distinct = new Set(reaches);
  const cut = new Cut();
  for (const reach of distinct) {
    // Otherwise a hit that is far too weak would still take a cell whose centre it happened to land on.
    if (reach < 1 && reach * cellsAcross < 1) continue;
    forEachWordIn(scaled(volume, reach), grid.size, (at, inside, x, y, z) => {
      let mask = inside & structure.cells.words[at];
      for (let left = distinct.size > 1 ? mask : 0; left !== 0; left &= left - 1)
        if (reaches[grid.materialAt(x + firstBit(left), y, z)] !== reach) mask &= ~(left & -left);
      structure.remove(cut, at, mask, x, y, z);
    });
  }
  return cut;
}

export const numberOfCell = ({ size }: CellBits, { x, y, z }: Vec3): number => (y * size.z + z) * size.x + x;

/** The live cells that are joined to one within its block, in the smallest box that holds them. */
export function pieceAt({ cells, type }: Structure, cellNumber: number): CellBits | undefined {
  const { size } = cells;
  const row = Math.floor(cellNumber / size.x);
  const seed = { x: cellNumber % size.x, y: Math.floor(row / size.z), z: row % size.z };
  const { min, max } = blockAt(seed, type.rules.pieceCells, size);
  const inBlock = lowBits(max.x - min.x);
  const found = new Map<number, number>();
  const extent = new Cut();
  for (const next = [1 << (seed.x - min.x), seed.y, seed.z]; next.length > 0; ) {
    const [z, y, seeds] = [next.pop() as number, next.pop() as number, next.pop() as number];
    if (y < min.y || y >= max.y || z < min.z || z >= max.z) continue;
    const known = found.get(y * size.z + z) ?? 0;
    const fresh = (seeds & ~known) !== 0 ? runsAt(cells.row(min.x, y, z) & inBlock & ~known, seeds) : 0;
    if (fresh === 0) continue;
    found.set(y * size.z + z, known | fresh);
    extent.add(0, fresh, min.x, y, z);
    next.push(fresh, y - 1, z, fresh, y + 1, z, fresh, y, z - 1, fresh, y, z + 1);
  }
  if (extent.count === 0) return undefined;
  const piece = new CellBits({ min: extent.min, max: extent.max });
  extent.forEach((_at, mask, x, y, z) => {
    piece.words[(y - extent.min.y) * piece.size.z + z - extent.min.z] |= mask >>> (extent.min.x - x);
  });
  return piece;
}

export function removePiece(structure: Structure, piece: CellBits): Cut {
  const { size, wordsPerRow } = structure.grid;
  const { min, max } = piece.bounds;
  const cut = new Cut();
  for (let y = min.y; y < max.y; y++)
    for (let z = min.z; z < max.z; z++)
      for (let x = min.x & ~31; x < max.x; x += 32)
        structure.remove(cut, (y * size.z + z) * wordsPerRow + (x >> 5), piece.row(x, y, z), x, y, z);
  return cut;
}
