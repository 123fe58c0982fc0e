// An entity's smooth fields, as residuals: how far each axis is from a straight line through two baselines. An axis
// is moving if its baselines differ, which both sides know without being told. For each field:
//
//   one axis        small           its residual
//   several axes    flag            only if none is moving: whether any residual is not zero; if not, that is all
//                   small           only if any is moving: 0, or a bit width - SMALL_WIDTH
//                   per axis        that many bits if there is a width and the axis is moving, else a small
//
// Residuals are zigzagged: 0, -1, 1, -2 become 0, 1, 2, 3.

import { type BitReader, type BitWriter, smallBits, smallLength } from "../core/bit-stream.ts";
import { bitLength } from "../core/bits.ts";
import { HISTORY_TICKS } from "../core/history.ts";
import type { Part } from "../schema/part.ts";

/** Up to this many bits, residuals are cheaper as smalls than with a shared width. */
const SMALL_WIDTH = 3;
const LOW_RESIDUALS = 2 ** SMALL_WIDTH - 1;
const WIDEST_PACKED = 7;
const MOST_AXES = 4;

/** Two baselines, as their ages in ticks: `newer * HISTORY_TICKS + older`. With only one, both ages are the same. */
export type Baselines = number;
/** The client holds no baseline, so values are sent outright. */
export const NO_BASELINES: Baselines = 0;
/** `HISTORY_TICKS` squared. */
export const BASELINE_PAIRS = 1024;

/** Packed bits lie above five that hold their length. */
function packSmalls(...values: number[]): number {
  let bits = 0;
  let length = 0;
  for (const value of values) {
    bits |= smallBits(value) << length;
    length += smallLength(value);
  }
  return (bits << 5) | length;
}

export function baselines(newerAge: number, olderAge: number): Baselines {
  return newerAge * HISTORY_TICKS + olderAge;
}

/** Two baselines that are far apart predict worse than the newer alone. */
export function usefulBaselines(newerAge: number, olderAge: number): Baselines {
  const isUseful = +(olderAge >>> 0 < HISTORY_TICKS) & +(olderAge <= 3 * newerAge + 2);
  return baselines(newerAge, newerAge + ((olderAge - newerAge) & -isUseful));
}

export function newerAge(pair: Baselines): number {
  return pair >>> 5;
}

export function olderAge(pair: Baselines): number {
  return pair & (HISTORY_TICKS - 1);
}

/** How far the line is extended past the newer baseline, in 256ths of the step between the two. */
export function reachOf(pair: Baselines): number {
  return ((256 * newerAge(pair)) / (olderAge(pair) - newerAge(pair) || 1)) | 0;
}

const NAMED_PAIRS = /* @__PURE__ */ Int32Array.from({ length: BASELINE_PAIRS }, (_, pair) => {
  const newer = newerAge(pair);
  return pair === NO_BASELINES ? packSmalls(0) : packSmalls(newer, Math.max(0, olderAge(pair) - newer));
});

export function writeBaselines(writer: BitWriter, pair: Baselines): void {
  writer.write(NAMED_PAIRS[pair] >>> 5, NAMED_PAIRS[pair] & 31);
}

export function readBaselines(reader: BitReader): Baselines {
  const newer = reader.readCount(HISTORY_TICKS - 1, "a baseline's age");
  if (newer === 0) return NO_BASELINES;
  return baselines(newer, newer + reader.readCount(HISTORY_TICKS - 1 - newer, "the step between baselines"));
}

/** A step of millions of codes overflows, alike on both sides, which only makes the guess a poor one. */
function extend(step: number, reach: number): number {
  return (Math.imul(step, reach) + 128) >> 8;
}

/** A code, or the difference of two, the short way round for angles. */
function wrapped(code: number, wrap: number): number {
  return (code << wrap) >> wrap;
}

function zigzag(miss: number): number {
  return (miss << 1) ^ (miss >> 31);
}

/** By three low residuals, of three bits each: the small 0, and theirs. */
const LOW_TRIPLES = /* @__PURE__ */ Int32Array.from({ length: 512 }, (_, triple) =>
  packSmalls(0, triple & LOW_RESIDUALS, (triple >>> SMALL_WIDTH) & LOW_RESIDUALS, triple >>> (2 * SMALL_WIDTH)),
);

const SINGLES = /* @__PURE__ */ Int32Array.from({ length: 255 }, (_, residual) => packSmalls(residual));
/** Packed: a clear flag, and nothing at all. */
const AT_REST = 1;
const TOO_LONG = 0;

const residuals = new Int32Array(MOST_AXES);

/** Writes the codes at `now`, given that the reader has those at `newer` and `older`. */
export function writeMotion(
  writer: BitWriter,
  part: Part,
  codes: Int32Array,
  now: number,
  newer: number,
  older: number,
  reach: number,
): void {
  const { fieldEnds, wraps } = part;
  // Most records are gathered here whole, and take one write.
  let bits = 0;
  let length = 0;
  for (let field = 0, first = 0; field < fieldEnds.length; first = fieldEnds[field++]) {
    const count = fieldEnds[field] - first;
    const wrap = wraps[first];
    let packed = TOO_LONG;
    if (count === 1) packed = packSingle(codes, now + first, newer + first, older + first, reach, wrap);
    else if (count === 3 && wrap === 0) packed = packTriple(codes, now + first, newer + first, older + first, reach);
    if (packed === TOO_LONG || length + (packed & 31) > 32) {
      writer.write(bits, length);
      bits = 0;
      length = 0;
      if (packed === TOO_LONG) writeAxes(writer, count, codes, now + first, newer + first, older + first, reach, wrap);
    }
    bits |= (packed >>> 5) << length;
    length += packed & 31;
  }
  writer.write(bits, length);
}

function packSingle(codes: Int32Array, now: number, newer: number, older: number, reach: number, wrap: number): number {
  const base = codes[newer];
  const residual = zigzag(wrapped(codes[now] - base - extend(wrapped(base - codes[older], wrap), reach), wrap));
  return residual >>> 0 < SINGLES.length ? SINGLES[residual] : TOO_LONG;
}

/** The short way for a mover's position, which nearly always applies. */
function packTriple(codes: Int32Array, now: number, newer: number, older: number, reach: number): number {
  const baseX = codes[newer];
  const baseY = codes[newer + 1];
  const baseZ = codes[newer + 2];
  const stepX = (baseX - codes[older]) | 0;
  const stepY = (baseY - codes[older + 1]) | 0;
  const stepZ = (baseZ - codes[older + 2]) | 0;
  const x = zigzag((codes[now] - baseX - extend(stepX, reach)) | 0);
  const y = zigzag((codes[now + 1] - baseY - extend(stepY, reach)) | 0);
  const z = zigzag((codes[now + 2] - baseZ - extend(stepZ, reach)) | 0);
  const width = bitLength(x | y | z);
  if (width <= SMALL_WIDTH) {
    if ((stepX | stepY | stepZ | width) === 0) return AT_REST;
    return LOW_TRIPLES[x | (y << SMALL_WIDTH) | (z << (2 * SMALL_WIDTH))];
  }
  if (width > WIDEST_PACKED || stepX === 0 || stepY === 0 || stepZ === 0) return TOO_LONG;
  const header = SINGLES[width - SMALL_WIDTH];
  return header + ((x | (y << width) | (z << (2 * width))) << (5 + (header & 31))) + 3 * width;
}

function writeAxes(
  writer: BitWriter,
  count: number,
  codes: Int32Array,
  now: number,
  newer: number,
  older: number,
  reach: number,
  wrap: number,
): void {
  let moving = 0;
  let ofAll = 0;
  let ofMoving = 0;
  for (let i = 0; i < count; i++) {
    const step = wrapped(codes[newer + i] - codes[older + i], wrap);
    const residual = zigzag(wrapped(codes[now + i] - codes[newer + i] - extend(step, reach), wrap));
    const isMoving = (step | -step) >>> 31;
    residuals[i] = residual;
    moving |= isMoving << i;
    ofAll |= residual;
    ofMoving |= residual & -isMoving;
  }
  if (count === 1) {
    writer.writeSmall(ofAll);
    return;
  }
  if ((moving | ofAll) === 0) {
    writer.writeFlag(false);
    return;
  }
  const width = bitLength(ofMoving) > SMALL_WIDTH ? bitLength(ofMoving) : 0;
  // With no axis moving this is the flag, which is the same bit as the small 0.
  writer.writeSmall(width === 0 ? 0 : width - SMALL_WIDTH);
  for (let i = 0; i < count; i++) {
    if (width !== 0 && (moving >>> i) & 1) writer.write(residuals[i], width);
    else writer.writeSmall(residuals[i]);
  }
}

/** Reads codes into `now`, from those at `newer` and `older`. */
export function readMotion(
  reader: BitReader,
  part: Pick<Part, "fieldEnds" | "wraps">,
  codes: Int32Array,
  now: number,
  newer: number,
  older: number,
  reach: number,
): void {
  const { fieldEnds, wraps } = part;
  let end = 0;
  for (let field = 0; field < fieldEnds.length; field++) {
    const first = end;
    end = fieldEnds[field];
    let width = 0;
    let atRest = false;
    if (end - first > 1) {
      let moving = 0;
      for (let axis = first; axis < end; axis++) moving |= codes[newer + axis] ^ codes[older + axis];
      if (moving === 0) atRest = !reader.readFlag();
      else width = reader.readCount(32 - SMALL_WIDTH, "a residual's width");
    }
    for (let axis = first; axis < end; axis++) {
      const wrap = wraps[axis];
      const step = wrapped(codes[newer + axis] - codes[older + axis], wrap);
      const residual = atRest ? 0 : width !== 0 && step !== 0 ? reader.read(width + SMALL_WIDTH) : reader.readSmall();
      const miss = (residual >>> 1) ^ -(residual & 1);
      codes[now + axis] = wrapped(codes[newer + axis] + extend(step, reach) + miss, wrap);
    }
  }
}

/** Writes the codes at `at` for a reader that has no baseline. */
export function writeOutright(writer: BitWriter, part: Part, codes: Int32Array, at: number): void {
  for (let axis = 0; axis < part.axes.length; axis++) part.axes[axis].write(writer, codes[at + axis]);
}

export function readOutright(reader: BitReader, part: Part, codes: number[] | Int32Array, at: number): void {
  for (let axis = 0; axis < part.axes.length; axis++) codes[at + axis] = part.axes[axis].read(reader);
}
