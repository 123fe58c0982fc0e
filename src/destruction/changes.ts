// What can happen to cells, in whole numbers, so that both sides do exactly the same. An event holds a list of these:
//
//   1       a sphere    strength, place, radius
//   01      a crumb     a cell's number: all that is joined to it within its block goes
//   001 0   a capsule   strength, place of one end, 3 signed for the way to the other, radius
//   001 1   a box       strength, place, 3 half sides, 4 signed for its rotation
//   001 2   a piece     as a crumb, and it becomes the next of the event's pieces
//   001 3   a restore
//   000     the end
//
//   strength   0 if it is 1; or 1, and a natural
//   place      0, and 3 fixed if it is in or beside the grid; or 1, and 3 signed

import type { Quat, Vec3 } from "../index.ts";
import { STRENGTH_STEPS } from "./definitions.ts";
import { bitsFor, NumberReader, type NumberWriter } from "./numbers.ts";
import { AXES, perAxis } from "./space.ts";

/** Places count in halves of a cell, and lengths in quarters. */
export const PLACE_STEPS = 2;
export const LENGTH_STEPS = 4;
const MARGIN_STEPS = 8;

export type Hit = { readonly strength: number; readonly place: Vec3 } & (
  | { readonly kind: "sphere"; readonly radius: number }
  | { readonly kind: "capsule"; readonly way: Vec3; readonly radius: number }
  | { readonly kind: "box"; readonly half: Vec3; readonly rotation: Quat }
);

export type Change = Hit | { readonly kind: "crumb" | "piece"; readonly cell: number } | { readonly kind: "restore" };

const RARE_KINDS = ["capsule", "box", "piece", "restore"] as const;
const placeBits = (cells: number): number => bitsFor(cells * PLACE_STEPS + 2 * MARGIN_STEPS);
const cellBits = ({ x, y, z }: Readonly<Vec3>): number => bitsFor(x * y * z);

export function writeChange(writer: NumberWriter, size: Readonly<Vec3>, change: Change): void {
  if (change.kind === "sphere") writer.fixed(1, 1);
  else if (change.kind === "crumb") writer.fixed(2, 2);
  else writer.fixed(4 | (RARE_KINDS.indexOf(change.kind) << 3), 5);
  if ("cell" in change) writer.fixed(change.cell, cellBits(size));
  if (!("place" in change)) return;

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
  for (let kind = readKind(reader); kind !== undefined; kind = readKind(reader)) {
    if (kind === "restore") yield { kind };
    else if (kind === "crumb" || kind === "piece") yield { kind, cell: reader.fixed(cellBits(size)) };
    else yield readHit(reader, size, kind);
  }
}
