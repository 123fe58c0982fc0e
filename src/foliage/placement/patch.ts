// One tile's instances, in the order of x and then z, in one buffer of 22 bytes for each:
//
//   floats   y of each; then the scale of each, which is three numbers if any in the tile is stretched (8 bytes more)
//   shorts   for each: x and z in steps from the tile's corner, its kind, and the four parts of its rotation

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

const [X, Z, KIND, ROTATION, STRIDE] = [0, 1, 2, 3, 7];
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
    const floatCount = count * (isStretched ? 4 : 2);
    const buffer = new ArrayBuffer(4 * floatCount + 2 * STRIDE * count);
    this.tile = tile;
    this.count = count;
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
    return this.metresAt(this.shorts[STRIDE * index + X], this.tile.minX);
  }

  zOf(index: number): number {
    return this.metresAt(this.shorts[STRIDE * index + Z], this.tile.minZ);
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
    const at = STRIDE * index;
    const x = shorts[at + ROTATION] - ROTATION_ONE;
    const y = shorts[at + ROTATION + 1] - ROTATION_ONE;
    const z = shorts[at + ROTATION + 2] - ROTATION_ONE;
    const w = shorts[at + ROTATION + 3] - ROTATION_ONE;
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

  /** How many of the lattice's steps make one of this tile's. */
  private get stepLength(): number {
    return Math.ceil(((this.tile.maxX - this.tile.minX) * STEPS_PER_METRE) / SHORT_VALUES);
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
    const at = STRIDE * index;
    shorts[at + X] = this.stepsTo(position.x, tile.minX);
    shorts[at + Z] = this.stepsTo(position.z, tile.minZ);
    shorts[at + KIND] = this.list.numbers.get(kind) as number;
    shorts[at + ROTATION] = Math.round(ROTATION_ONE * (1 + rotation.x));
    shorts[at + ROTATION + 1] = Math.round(ROTATION_ONE * (1 + rotation.y));
    shorts[at + ROTATION + 2] = Math.round(ROTATION_ONE * (1 + rotation.z));
    shorts[at + ROTATION + 3] = Math.round(ROTATION_ONE * (1 + rotation.w));
  }

  private sum(): number {
    const { floats, shorts, tile } = this;
    let hash = mix(mix(this.count, tile.minX), tile.maxZ);
    for (const word of new Int32Array(floats.buffer, 0, floats.length)) hash = mix(hash, word);
    for (let at = 0; at < shorts.length; at += STRIDE) {
      hash = mix(hash, (shorts[at + X] << 16) | shorts[at + Z]);
      hash = mix(hash, this.list.hashes[shorts[at + KIND]]);
      hash = mix(hash, (shorts[at + ROTATION] << 16) | shorts[at + ROTATION + 1]);
      hash = mix(hash, (shorts[at + ROTATION + 2] << 16) | shorts[at + ROTATION + 3]);
    }
    return hash;
  }
}
