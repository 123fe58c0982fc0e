// One tile's instances, in the order of x and then z, in one buffer of 18 bytes for each:
//
//   floats   y of each; then the scale of each, which is three numbers if any in the tile is stretched (8 bytes more)
//   shorts   for each: x and z in steps from the tile's corner, its kind, and its rotation's y and w; then that
//            rotation's x and z, if any in the tile leans (4 bytes more)

import { show } from "../../core/errors.ts";
import type { Tile } from "../../index.ts";
import { MAX_PER_TILE, MAX_REACH_METRES, STEPS_PER_METRE } from "../entity.ts";
import { type FoliageInstance, idOf, type Transform } from "../instance.ts";
import type { FoliageKind } from "../kinds.ts";
import { mix, mixText } from "./mix.ts";

/** An instance before it has an id. */
export interface Planted extends Transform {
  readonly kind: FoliageKind;
}

const [X, Z, KIND, TURN, LEAN] = [0, 1, 2, 3, 5];
const LEANING_STRIDE = 7;
const SHORT_VALUES = 65_536;
const ROTATION_ONE = 32_767;

/** The game's kinds by number, with the hashes of their names. */
export class KindList {
  readonly kinds: readonly FoliageKind[];
  readonly hashes: readonly number[];
  readonly numbers: ReadonlyMap<FoliageKind, number>;
  private readonly byName: ReadonlyMap<string, FoliageKind>;

  constructor(kinds: readonly FoliageKind[]) {
    this.kinds = kinds;
    this.hashes = kinds.map(({ name }) => mixText(name));
    this.numbers = new Map(kinds.map((kind, number) => [kind, number]));
    this.byName = new Map(kinds.map((kind) => [kind.name, kind]));
  }

  named(name: string, path: string): FoliageKind {
    const kind = this.byName.get(name);
    if (kind !== undefined) return kind;
    throw new RangeError(
      `${path}: ${show(name)} is not one of the kinds, which are ${[...this.byName.keys()].join(", ")}`,
    );
  }
}

export class Patch {
  readonly tile: Tile;
  readonly count: number;
  /** Of all that it holds. Kinds count by name, so that adding one elsewhere changes nothing. */
  readonly checksum: number;
  private readonly stride: number;
  /** How many of the lattice's steps make one of this tile's. */
  private readonly stepLength: number;
  private readonly list: KindList;
  private readonly floats: Float32Array;
  private readonly shorts: Uint16Array;

  constructor(tile: Tile, list: KindList, planted: readonly Planted[]) {
    const count = planted.length;
    if (count > MAX_PER_TILE) {
      const where = `Tile ${tile.column}, ${tile.row}`;
      throw new RangeError(`${where} has ${count} instances, above the limit of ${MAX_PER_TILE}; use smaller tiles`);
    }
    const isStretched = planted.some(({ scale: { x, y, z } }) => x !== y || x !== z);
    this.stride = planted.some(({ rotation: { x, z } }) => x !== 0 || z !== 0) ? LEANING_STRIDE : LEAN;
    const floatCount = count * (isStretched ? 4 : 2);
    const buffer = new ArrayBuffer(4 * floatCount + 2 * this.stride * count);
    this.tile = tile;
    this.count = count;
    this.stepLength = Math.ceil(((tile.maxX - tile.minX) * STEPS_PER_METRE) / SHORT_VALUES);
    this.list = list;
    this.floats = new Float32Array(buffer, 0, floatCount);
    this.shorts = new Uint16Array(buffer, 4 * floatCount);
    const keys = new Float64Array(count);
    for (let i = 0; i < count; i++) {
      const { x, z } = planted[i].position;
      keys[i] = (this.stepsTo(x, tile.minX) * SHORT_VALUES + this.stepsTo(z, tile.minZ)) * SHORT_VALUES + i;
    }
    keys.sort();
    for (let index = 0; index < count; index++) this.write(index, planted[keys[index] % SHORT_VALUES]);
    this.checksum = this.sum();
  }

  xOf(index: number): number {
    return this.metresAt(this.shorts[this.stride * index + X], this.tile.minX);
  }

  zOf(index: number): number {
    return this.metresAt(this.shorts[this.stride * index + Z], this.tile.minZ);
  }

  /** The first index whose x is at least this. */
  firstFrom(x: number): number {
    let [low, high] = [0, this.count];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.xOf(middle) < x) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  instance(index: number): FoliageInstance {
    const { floats, shorts, count } = this;
    const at = this.stride * index;
    const leans = this.stride === LEANING_STRIDE;
    const x = leans ? shorts[at + LEAN] - ROTATION_ONE : 0;
    const y = shorts[at + TURN] - ROTATION_ONE;
    const z = leans ? shorts[at + LEAN + 1] - ROTATION_ONE : 0;
    const w = shorts[at + TURN + 1] - ROTATION_ONE;
    const length = Math.sqrt(x * x + y * y + z * z + w * w);
    const next = this.isStretched ? count : 0;
    const scale = count + index;
    return {
      id: idOf(this.tile.id, index),
      kind: this.list.kinds[shorts[at + KIND]],
      position: { x: this.xOf(index), y: floats[index], z: this.zOf(index) },
      rotation: { x: x / length, y: y / length, z: z / length, w: w / length },
      scale: { x: floats[scale], y: floats[scale + next], z: floats[scale + 2 * next] },
    };
  }

  private get isStretched(): boolean {
    return this.floats.length > 2 * this.count;
  }

  private stepsTo(metres: number, edge: number): number {
    const { stepLength, tile } = this;
    const last = Math.floor(((tile.maxX - tile.minX) * STEPS_PER_METRE - 1) / stepLength);
    const steps = Math.round((metres * STEPS_PER_METRE - Math.ceil(edge * STEPS_PER_METRE)) / stepLength);
    return Math.max(0, Math.min(last, steps));
  }

  private metresAt(steps: number, edge: number): number {
    return (Math.ceil(edge * STEPS_PER_METRE) + steps * this.stepLength) / STEPS_PER_METRE;
  }

  private write(index: number, { kind, position, rotation, scale }: Planted): void {
    const { floats, shorts, count, tile } = this;
    if (!(Math.abs(position.y) <= MAX_REACH_METRES)) {
      const what = `The ${kind.name} at ${position.x}, ${position.z}`;
      throw new RangeError(`${what} has a height of ${show(position.y)}, which is not within ±${MAX_REACH_METRES} m`);
    }
    // Rounding swallows the last-bit differences between engines in a game's own functions. Adding 0 turns -0 into 0.
    floats[index] = Math.round(position.y * STEPS_PER_METRE) / STEPS_PER_METRE + 0;
    floats[count + index] = scale.x;
    if (this.isStretched) {
      floats[2 * count + index] = scale.y;
      floats[3 * count + index] = scale.z;
    }
    const at = this.stride * index;
    shorts[at + X] = this.stepsTo(position.x, tile.minX);
    shorts[at + Z] = this.stepsTo(position.z, tile.minZ);
    shorts[at + KIND] = this.list.numbers.get(kind) as number;
    shorts[at + TURN] = Math.round(ROTATION_ONE * (1 + rotation.y));
    shorts[at + TURN + 1] = Math.round(ROTATION_ONE * (1 + rotation.w));
    if (this.stride !== LEANING_STRIDE) return;
    shorts[at + LEAN] = Math.round(ROTATION_ONE * (1 + rotation.x));
    shorts[at + LEAN + 1] = Math.round(ROTATION_ONE * (1 + rotation.z));
  }

  private sum(): number {
    const { floats, shorts, tile } = this;
    let hash = mix(mix(this.count, tile.minX), tile.maxZ);
    for (const word of new Int32Array(floats.buffer, 0, floats.length)) hash = mix(hash, word);
    for (let at = 0; at < shorts.length; at += this.stride) {
      hash = mix(hash, (shorts[at + X] << 16) | shorts[at + Z]);
      hash = mix(hash, this.list.hashes[shorts[at + KIND]]);
      for (let part = at + TURN; part < at + this.stride; part += 2)
        hash = mix(hash, (shorts[part] << 16) | shorts[part + 1]);
    }
    return hash;
  }
}
