// A mirrored set reaches a client as one stream that never ends. Each record is 3 bits of kind, and then:
//
//   SECTION    sized: the section that the records from here on are about
//   BEGIN      nothing: all of its entries follow, and any other that the client has is to go
//   PUT        a key and a value
//   REMOVE     a key
//   COMPLETE   nothing: the last of the entries has gone
//   CHECK      32 bits: the sum of the hashes of the entries that the client should now hold
//   DROP       nothing: the client no longer gets this section

import type { BitReader } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import type { Field } from "../schema/field.ts";
import type { MirroredSetDefinition } from "./definitions.ts";

export const SECTION = 0;
export const BEGIN = 1;
export const PUT = 2;
export const REMOVE = 3;
export const COMPLETE = 4;
export const CHECK = 5;
export const DROP = 6;
export const KIND_BITS = 3;

export interface SetRecord {
  readonly kind: number;
  /** In stored form, as is `value`. */
  readonly key?: unknown;
  readonly value?: unknown;
  /** The section, the checksum, or the entry's hash. */
  readonly number: number;
}

export function readSetRecord(reader: BitReader, definition: MirroredSetDefinition): SetRecord {
  const kind = reader.read(KIND_BITS);
  if (kind > DROP) throw new MalformedError("a record is of an unknown kind");
  if (kind === PUT) return readEntry(reader, definition);
  if (kind === REMOVE) return { kind, key: (definition.key as Field).read(reader), number: 0 };
  return { kind, number: kind === SECTION ? reader.readSized() >>> 0 : kind === CHECK ? reader.read(32) : 0 };
}

/** Reads a key and a value. The hash is of their bits, on which both sides agree whatever rounding does. */
export function readEntry(reader: BitReader, definition: MirroredSetDefinition): SetRecord {
  const start = reader.position;
  const key = (definition.key as Field).read(reader);
  const value = (definition.value as Field).read(reader);
  const end = reader.position;
  let hash = end - start + 1;
  for (reader.position = start; reader.position < end; ) {
    // Hashes are added up, so each must be well mixed: otherwise two keys that swapped values could cancel out.
    hash = Math.imul(hash ^ reader.read(Math.min(16, end - reader.position)), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35);
    hash ^= hash >>> 13;
  }
  return { kind: PUT, key, value, number: hash };
}
