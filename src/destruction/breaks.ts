// What is cut off breaks into blocks on a fixed lattice, so naming one cell tells a client the whole piece.

import type { Vec3 } from "../index.ts";
import { Cut } from "./cut.ts";
import { CellBits, lowBits, runsAt } from "./rows.ts";
import { blockAt } from "./space.ts";
import type { Structure } from "./structure.ts";

/** The live cells that are joined to one within its block, in the smallest box that holds them. */
export function pieceAt({ cells, type }: Structure, seed: Readonly<Vec3>): CellBits | undefined {
  const { size } = cells;
  if (!cells.has(seed.x, seed.y, seed.z)) return undefined;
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
