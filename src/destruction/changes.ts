// What can happen to cells, in whole numbers, so that both sides do exactly the same. An event holds a list of these:
//
//   1       a sphere    strength, place, radius
//   01      a crumb     cell: all that is joined to it within its block goes
//   001 0   a capsule   strength, place of one end, 3 signed for the way to the other, radius
//   001 1   a box       strength, place, 3 half sides, 4 signed for its rotation
//   001 2   a piece     as a crumb, and it becomes the next of the event's pieces
//   001 3   a restore
//   000     the end
//
//   strength   0 if it is 1; or 1, and a natural
//   place      0, and 3 fixed if it is in or beside the grid; or 1, and 3 signed
//   cell       0, and 3 × 4 bits if it is close to the place of the list's last hit; or 1, and 3 fixed

import type { Quat, Vec3 } from "../index.ts";
import { STRENGTH_STEPS } from "./definitions.ts";
import { bitsFor, NumberReader, NumberWriter } from "./numbers.ts";
import { AXES, perAxis, ZERO } from "./space.ts";

/** Places count in halves of a cell, and lengths in quarters. */
export const PLACE_STEPS = 2;
export const LENGTH_STEPS = 4;
const MARGIN_STEPS = 8;

export type Hit = { readonly strength: number; readonly place: Vec3 } & (
  | { readonly kind: "sphere"; readonly radius: number }
  | { readonly kind: "capsule"; readonly way: Vec3; readonly radius: number }
  | { readonly kind: "box"; readonly half: Vec3; readonly rotation: Quat }
);

export type Change = Hit | { readonly kind: "crumb" | "piece"; readonly cell: Vec3 } | { readonly kind: "restore" };

const RARE_KINDS = ["capsule", "box", "piece", "restore"] as const;
const placeBits = (cells: number): number => bitsFor(cells * PLACE_STEPS + 2 * MARGIN_STEPS);
const CLOSE_BITS = 4;

/** The lowest corner of the cells that count as close to a place. */
const cornerAround = (place: Readonly<Vec3>): Vec3 =>
  perAxis((axis) => Math.floor(place[axis] / PLACE_STEPS) - 2 ** (CLOSE_BITS - 1));

/** The changes of one event. */
export class ChangeList {
  private readonly writer = new NumberWriter();
  private corner = ZERO;

  get bytes(): readonly number[] {
    return this.writer.bytes;
  }

  add(size: Readonly<Vec3>, change: Change): void {
    const { writer, corner } = this;
    if (change.kind === "sphere") writer.fixed(1, 1);
    else if (change.kind === "crumb") writer.fixed(2, 2);
    else writer.fixed(4 | (RARE_KINDS.indexOf(change.kind) << 3), 5);
    if ("place" in change) {
      writeHit(writer, size, change);
      this.corner = cornerAround(change.place);
    } else if ("cell" in change) {
      const { cell } = change;
      const isFar = AXES.some((axis) => (cell[axis] - corner[axis]) >> CLOSE_BITS !== 0);
      writer.fixed(Number(isFar), 1);
      for (const axis of AXES) {
        if (isFar) writer.fixed(cell[axis], bitsFor(size[axis]));
        else writer.fixed(cell[axis] - corner[axis], CLOSE_BITS);
      }
    }
  }
}

function writeHit(writer: NumberWriter, size: Readonly<Vec3>, change: Hit): void {
  const { strength, place } = change;
  writer.fixed(Number(strength !== STRENGTH_STEPS), 1);
  if (strength !== STRENGTH_STEPS) writer.natural(strength);
  const isFar = AXES.some((axis) => (place[axis] + MARGIN_STEPS) >> placeBits(size[axis]) !== 0);
  writer.fixed(Number(isFar), 1);
  for (const axis of AXES) {
    if (isFar) writer.signed(place[axis]);
    else writer.fixed(place[axis] + MARGIN_STEPS, placeBits(size[axis]));
  }
  if (change.kind === "box") {
    for (const axis of AXES) writer.natural(change.half[axis]);
    for (const part of [...AXES, "w"] as const) writer.signed(change.rotation[part]);
    return;
  }
  if (change.kind === "capsule") for (const axis of AXES) writer.signed(change.way[axis]);
  writer.natural(change.radius);
}

function readKind(reader: NumberReader): Change["kind"] | undefined {
  if (reader.fixed(1) === 1) return "sphere";
  if (reader.fixed(1) === 1) return "crumb";
  return reader.fixed(1) === 1 ? RARE_KINDS[reader.fixed(2)] : undefined;
}

function readHit(reader: NumberReader, size: Readonly<Vec3>, kind: Hit["kind"]): Hit {
  const signed = (): number => reader.signed();
  const strength = reader.fixed(1) === 1 ? reader.natural() : STRENGTH_STEPS;
  const place = perAxis(reader.fixed(1) === 1 ? signed : (axis) => reader.fixed(placeBits(size[axis])) - MARGIN_STEPS);
  if (kind === "sphere") return { kind, strength, place, radius: reader.natural() };
  if (kind === "capsule") return { kind, strength, place, way: perAxis(signed), radius: reader.natural() };
  return {
    kind,
    strength,
    place,
    half: perAxis(() => reader.natural()),
    rotation: { ...perAxis(signed), w: signed() },
  };
}

export function* readChanges(bytes: ArrayLike<number>, size: Readonly<Vec3>): Generator<Change> {
  const reader = new NumberReader(bytes);
  let corner = ZERO;
  const far = (axis: keyof Vec3): number => reader.fixed(bitsFor(size[axis]));
  const close = (axis: keyof Vec3): number => corner[axis] + reader.fixed(CLOSE_BITS);
  for (let kind = readKind(reader); kind !== undefined; kind = readKind(reader)) {
    if (kind === "restore") yield { kind };
    else if (kind === "crumb" || kind === "piece") yield { kind, cell: perAxis(reader.fixed(1) === 1 ? far : close) };
    else {
      const hit = readHit(reader, size, kind);
      corner = cornerAround(hit.place);
      yield hit;
    }
  }
}
