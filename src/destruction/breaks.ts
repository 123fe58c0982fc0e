// What is cut off breaks into blocks on a fixed lattice, so naming one cell tells a client the whole piece.

import type { Vec3 } from "../index.ts";
import { MAX_CHUNK_CELLS } from "./boxes.ts";
import { Cut } from "./cut.ts";
import { CellBits, runsAt } from "./rows.ts";
import { blockAt } from "./space.ts";
import type { Structure } from "./structure.ts";

const unreached = new Int32Array(MAX_CHUNK_CELLS ** 2);

/** The live cells that are joined to one within its block, in the smallest box that holds them. */
export function pieceAt({ cells, type }: Structure, seed: Readonly<Vec3>): CellBits | undefined {
  const { size } = cells;
  if (!cells.has(seed.x, seed.y, seed.z)) return undefined;
  const block = blockAt(seed, type.rules.pieceCells, size);
  const { min, max } = block;
  const depth = max.z - min.z;
  const end = depth * (max.y - min.y);
  const extent = new Cut();
  const next: number[] = [];
  function reach(row: number, seeds: number): void {
    if ((unreached[row] & seeds) === 0) return;
    const fresh = runsAt(unreached[row], seeds);
    unreached[row] &= ~fresh;
    next.push(row, fresh);
  }
  cells.readRows(block, unreached);
  reach((seed.y - min.y) * depth + seed.z - min.z, 1 << (seed.x - min.x));
  for (let i = 0; i < next.length; i += 2) {
    const row = next[i];
    const fresh = next[i + 1];
    const z = row % depth;
    extent.add(0, fresh, min.x, min.y + (row - z) / depth, min.z + z);
    if (z > 0) reach(row - 1, fresh);
    if (z + 1 < depth) reach(row + 1, fresh);
    if (row >= depth) reach(row - depth, fresh);
    if (row + depth < end) reach(row + depth, fresh);
  }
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
