import type { Vec3 } from "../index.ts";
import { bitCount, Cell, type CellBits, type CellRange, firstBit } from "./rows.ts";

/** The first cell of a word of a whole grid. */
export function cellOfWord({ wordsPerRow, size }: CellBits, at: number): Vec3 {
  const row = Math.floor(at / wordsPerRow);
  return { x: (at - row * wordsPerRow) * 32, y: Math.floor(row / size.z), z: row % size.z };
}

/** Some cells of a grid, as a list of words. Mostly it is those that one hit has removed. */
export class Cut implements CellRange {
  readonly min: Vec3 = new Cell(2 ** 20, 2 ** 20, 2 ** 20);
  readonly max: Vec3 = new Cell(0, 0, 0);
  count = 0;
  private readonly entries: number[] = [];

  /** Where two states of a grid differ. */
  static between(a: CellBits, b: CellBits): Cut {
    const cut = new Cut();
    const { size, words } = a;
    const others = b.words;
    for (let y = 0, at = 0; a !== b && y < size.y; y++)
      for (let z = 0; z < size.z; z++)
        for (let x = 0; x < size.x; x += 32, at++)
          if (words[at] !== others[at]) cut.add(at, words[at] ^ others[at], x, y, z);
    return cut;
  }

  /** `x` is that of the word's lowest bit. */
  add(at: number, mask: number, x: number, y: number, z: number): void {
    const { min, max } = this;
    this.entries.push(at, mask, x, y, z);
    this.count += bitCount(mask);
    min.x = Math.min(min.x, x + firstBit(mask));
    min.y = Math.min(min.y, y);
    min.z = Math.min(min.z, z);
    max.x = Math.max(max.x, x + 32 - Math.clz32(mask));
    max.y = Math.max(max.y, y + 1);
    max.z = Math.max(max.z, z + 1);
  }

  forEach(visit: (at: number, mask: number, x: number, y: number, z: number) => void): void {
    const { entries } = this;
    for (let i = 0; i < entries.length; i += 5)
      visit(entries[i], entries[i + 1], entries[i + 2], entries[i + 3], entries[i + 4]);
  }
}
