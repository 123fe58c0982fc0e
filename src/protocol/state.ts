// The body of a server's packet. One tick can take several, each of which stands alone.
//
//   16 bits      the tick
//   small        which of the tick's packets this is
//   baselines    what records are coded against, unless they name their own; the newer one's tick holds the reference
//   notices      each after a 1 bit, then a 0 bit
//   runs         see runs.ts; each is followed by its records
//
//   notice       sized slot, 2 bits of kind, for TAGGED_ENTER 48 bits of tag, and for either enter:
//                  small generation - 1, small part, 2 bits of role, motion outright, every discrete field
//   record       its baselines if it is an exception; motion, or motion outright if it has none; discrete changes
//   discrete changes, in types that have discrete fields:
//                flag; if set, for each field a flag and, if that is set, the value

import type { BitReader, BitWriter } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import { idOf, MAX_GENERATION, MAX_SLOTS } from "../core/ids.ts";
import { writeChanges } from "../schema/live-values.ts";
import type { Part } from "../schema/part.ts";
import { type Baselines, readBaselines, writeBaselines } from "./motion.ts";

/** The most packets that one tick's state may take. */
export const MAX_PARTS = 1024;

export interface StateHeader {
  /** The low 16 bits of the tick. */
  readonly tick: number;
  readonly part: number;
  readonly baselines: Baselines;
}

export function writeStateHeader(writer: BitWriter, tick: number, part: number, baselines: Baselines): void {
  writer.write(tick & 0xffff, 16);
  writer.writeSmall(part);
  writeBaselines(writer, baselines);
}

export function readStateHeader(reader: BitReader): StateHeader {
  return {
    tick: reader.read(16),
    part: reader.readCount(MAX_PARTS, "a packet's part"),
    baselines: readBaselines(reader),
  };
}

/** The entity is in view, and here is all of it. */
export const ENTER = 0;
export const OUT_OF_RANGE = 1;
export const DESTROYED = 2;
/** An enter from a zone server, with a tag that is the same for the entity on every server of the cluster. */
const TAGGED_ENTER = 3;
export type NoticeKind = typeof ENTER | typeof OUT_OF_RANGE | typeof DESTROYED;

/** What an entity is to the client that receives it. */
export const OWNED = 1;
export const VIEW_TARGET = 2;

export function writeNotice(writer: BitWriter, slot: number, kind: NoticeKind, tag = 0): void {
  writer.writeSized(slot);
  writer.write(tag === 0 ? kind : TAGGED_ENTER, 2);
  if (tag === 0) return;
  writer.write(tag & 0xff_ffff, 24);
  writer.write(Math.floor(tag / 2 ** 24), 24);
}

export function readNotice(reader: BitReader): { slot: number; kind: NoticeKind; tag?: number } {
  const slot = reader.readSized() >>> 0;
  const kind = reader.read(2);
  if (slot >= MAX_SLOTS) throw new MalformedError("a notice is out of range");
  if (kind === TAGGED_ENTER) return { slot, kind: ENTER, tag: reader.read(24) + reader.read(24) * 2 ** 24 };
  return { slot, kind: kind as NoticeKind };
}

export function writeIdentity(writer: BitWriter, generation: number, part: Part, role: number): void {
  writer.writeSmall(generation - 1);
  writer.writeSmall(part.index);
  writer.write(role, 2);
}

export function readIdentity(
  reader: BitReader,
  slot: number,
  parts: readonly Part[],
): { id: number; part: Part; role: number } {
  const id = idOf(slot, reader.readCount(MAX_GENERATION, "an entity's generation") + 1);
  return { id, part: parts[reader.readCount(parts.length - 1, "an entity's type")], role: reader.read(2) };
}

/** `teleport` replaces the mark of the last teleport, which may have been out of the client's sight. */
export function writeEveryDiscrete(
  writer: BitWriter,
  part: Part,
  values: readonly unknown[],
  at: number,
  teleport: number,
): void {
  for (let i = 0; i < part.discrete.length; i++)
    part.discrete[i].field.write(writer, part.discrete[i] === part.teleports ? teleport : values[at + i]);
}

export function readEveryDiscrete(reader: BitReader, part: Part): unknown[] {
  return part.discrete.map(({ field }) => field.read(reader));
}

/** Writes the discrete fields that changed after tick `since`. `values` and `changedAt` both start at `at`. */
export function writeDiscreteChanges(
  writer: BitWriter,
  part: Part,
  values: readonly unknown[],
  changedAt: Float64Array,
  at: number,
  since: number,
): void {
  const { discrete } = part;
  if (discrete.length === 0) return;
  let written = 0;
  for (let i = 0; i < discrete.length; i++) {
    if (changedAt[at + i] <= since) continue;
    if (written === 0) writer.writeFlag(true);
    writeClearFlags(writer, i - written);
    writer.writeFlag(true);
    writeChanges(writer, discrete[i].field, values[at + i], since);
    written = i + 1;
  }
  writeClearFlags(writer, written === 0 ? 1 : discrete.length - written);
}

function writeClearFlags(writer: BitWriter, count: number): void {
  for (let left = count; left > 0; left -= 32) writer.write(0, Math.min(left, 32));
}

export interface DiscreteSink<Entity> {
  setDiscrete(entity: Entity, at: number, stored: unknown): void;
}

export function readDiscreteChanges<Entity extends { readonly _stored: readonly unknown[] }>(
  reader: BitReader,
  part: Part,
  entity: Entity,
  sink: DiscreteSink<Entity>,
): void {
  const { discrete } = part;
  if (discrete.length === 0 || !reader.readFlag()) return;
  for (let i = 0; i < discrete.length; i++) {
    if (reader.readFlag()) sink.setDiscrete(entity, i, discrete[i].field.readChanges(reader, entity._stored[i]));
  }
}
