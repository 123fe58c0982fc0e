// A baked grid. Numbers are little-endian.
//
//   0  "WWCL"                  16  cellMetres, f64
//   4  version, u16            24  origin x, y, z, f64
//   6  size x, y, z, u16       48  FNV-1a of every other byte, u32
//  12  the file's length, u32  52  the length of the names, u32
//  56  the material names, as a JSON array in UTF-8
//      runs of cells by x, then z, then y: a length, then 0 for empty or 1 + a material number, each a LEB128 number

import { CellGrid, checkGridSize, MAX_CELLS } from "../grid.ts";
import { lowBits } from "../rows.ts";

const MAGIC = 0x4c435757;
const VERSION = 1;
const CHECKSUM_AT = 48;
const HEADER_BYTES = 56;
const MAX_NAMES_BYTES = 2 ** 20;
/** A run of one cell takes three bytes at most. */
const MAX_GRID_FILE_BYTES = HEADER_BYTES + MAX_NAMES_BYTES + 3 * MAX_CELLS;

function checksumOf(bytes: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < bytes.length; at += at === CHECKSUM_AT - 1 ? 5 : 1)
    hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return hash >>> 0;
}

function runsOf(grid: CellGrid): number[] {
  const { size, words, wordsPerRow, materials } = grid;
  const runs: number[] = [];
  const write = (number: number): void => {
    for (; number > 127; number >>>= 7) runs.push(number | 128);
    runs.push(number);
  };
  let [length, value] = [0, 0];
  for (let row = 0; row < size.y * size.z; row++) {
    for (let x = 0; x < size.x; x++, length++) {
      const isLive = (words[row * wordsPerRow + (x >> 5)] >>> x) & 1;
      const next = isLive ? 1 + (materials?.[row * size.x + x] ?? 0) : 0;
      if (next === value) continue;
      if (length > 0) [length, value].forEach(write);
      [length, value] = [0, next];
    }
  }
  [length, value].forEach(write);
  return runs;
}

/** The bytes of a .cells file, as `wildwire bake` writes. */
export function writeGrid(grid: CellGrid): Uint8Array<ArrayBuffer> {
  const names = new TextEncoder().encode(JSON.stringify(grid.materialNames));
  if (names.length > MAX_NAMES_BYTES) throw new RangeError("materialNames: they take more than 1 MiB. Shorten them");
  const runs = runsOf(grid);
  const bytes = new Uint8Array(HEADER_BYTES + names.length + runs.length);
  const header = new DataView(bytes.buffer);
  const { size, origin, cellMetres } = grid;
  header.setUint32(0, MAGIC, true);
  for (const [i, value] of [VERSION, size.x, size.y, size.z].entries()) header.setUint16(4 + 2 * i, value, true);
  header.setUint32(12, bytes.length, true);
  for (const [i, value] of [cellMetres, origin.x, origin.y, origin.z].entries())
    header.setFloat64(16 + 8 * i, value, true);
  header.setUint32(52, names.length, true);
  bytes.set(names, HEADER_BYTES);
  bytes.set(runs, HEADER_BYTES + names.length);
  header.setUint32(CHECKSUM_AT, checksumOf(bytes), true);
  return bytes;
}

function checkedHeader(bytes: Uint8Array): DataView {
  const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length > MAX_GRID_FILE_BYTES) throw new Error("it is larger than any grid can be");
  if (bytes.length < HEADER_BYTES || header.getUint32(0, true) !== MAGIC)
    throw new Error("it is not a baked grid. Check its path or address, or make one with: wildwire bake MODEL.glb");
  const [version, length] = [header.getUint16(4, true), header.getUint32(12, true)];
  if (version !== VERSION)
    throw new Error(`it has format ${version}, and this Wildwire reads ${VERSION}. Bake it again`);
  if (length !== bytes.length)
    throw new Error(
      `it has ${bytes.length} bytes, not the ${length} that were baked. Copy it as binary, or bake it again`,
    );
  if (header.getUint32(CHECKSUM_AT, true) !== checksumOf(bytes)) throw new Error("it is damaged. Bake it again");
  return header;
}

function namesIn(bytes: Uint8Array): string[] {
  try {
    const names: unknown = JSON.parse(new TextDecoder().decode(bytes));
    if (Array.isArray(names) && names.every((name) => typeof name === "string")) return names;
  } catch {
    // The parser's own message would not say what to do.
  }
  throw new Error("its material names are not a list of text. Bake it again");
}

function parseGrid(bytes: Uint8Array): CellGrid {
  const header = checkedHeader(bytes);
  const [width, height, depth] = [6, 8, 10].map((at) => header.getUint16(at, true));
  const [cellMetres, x, y, z] = [16, 24, 32, 40].map((at) => header.getFloat64(at, true));
  const size = { x: width, y: height, z: depth };
  checkGridSize({ size, cellMetres });
  let at = HEADER_BYTES + Math.min(header.getUint32(52, true), MAX_NAMES_BYTES);
  const materialNames = namesIn(bytes.subarray(HEADER_BYTES, at));

  const read = (): number => {
    for (let number = 0, shift = 0; shift < 28 && at < bytes.length; shift += 7) {
      number |= (bytes[at] & 127) << shift;
      if (bytes[at++] < 128) return number;
    }
    return -1;
  };
  const cells = width * height * depth;
  const wordsPerRow = (width + 31) >> 5;
  const words = new Int32Array(wordsPerRow * height * depth);
  const materials = materialNames.length > 1 ? new Uint8Array(cells) : undefined;
  for (let cell = 0; cell < cells || at < bytes.length; ) {
    const end = cell + read();
    const value = read();
    if (end <= cell || end > cells || value < 0 || value > materialNames.length)
      throw new Error("its cells do not fit its size and materials. Bake it again");
    if (value === 0) cell = end;
    else materials?.fill(value - 1, cell, end);
    while (cell < end) {
      const along = cell % width;
      const count = Math.min(end - cell, width - along, 32 - (along & 31));
      words[((cell - along) / width) * wordsPerRow + (along >> 5)] |= lowBits(count) << along;
      cell += count;
    }
  }
  return new CellGrid({ size, cellMetres, origin: { x, y, z }, materialNames, words, materials });
}

/** Reads the bytes of a .cells file. `name` is what errors call it. */
export function readGrid(source: Uint8Array | ArrayBuffer, name = "the baked grid"): CellGrid {
  if (!(source instanceof Uint8Array || source instanceof ArrayBuffer))
    throw new TypeError("readGrid: pass the file's bytes, as a Uint8Array or an ArrayBuffer");
  try {
    return parseGrid(source instanceof Uint8Array ? source : new Uint8Array(source));
  } catch (cause) {
    throw new Error(`${name}: ${(cause as Error).message}`, { cause });
  }
}
