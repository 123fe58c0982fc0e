// A STREAM message is 3 bits of step and a sized number, which each sender counts up for its own streams. Then:
//
//   on the bulk lane, from the sender         OPEN     small: the definition's index; float64: the total, or -1
//                                             CHUNK    small: how many records, or 0 in a blob; bytes
//                                             END      2 bits of outcome
//   on the gameplay lane, from the receiver   CREDIT   small: how many more chunks it has handled
//                                             CLOSED   2 bits of outcome
//                                             REPAIR   sized: a section of a mirrored set whose checksum was wrong
//
// A stream has its place among `maxOpen` until both END and CLOSED have passed, in either order.

import type { BitReader, BitWriter } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import { beginMessage, STREAM } from "../protocol/messages.ts";
import type { BulkType } from "../schema/game.ts";
import type { MirroredSetDefinition, StreamDefinition } from "./definitions.ts";
import type { StreamOutcome } from "./transfer.ts";

export const OPEN = 0;
export const CHUNK = 1;
export const END = 2;
export const CREDIT = 3;
export const CLOSED = 4;
export const REPAIR = 5;

/** A chunk is cut once it has this many bytes. Records are not split, so the last one can make it longer. */
export const CHUNK_BYTES = 2048;
/** A sender starts no chunk while the receiver has this much of the stream still to handle. */
export const STREAM_WINDOW_BYTES = 512 * 1024;
/** What holding a chunk costs beyond its bytes, so that tiny ones cannot be used to fill memory. */
export const CHUNK_COST_BYTES = 128;
const HEADER_BYTES = 24;

const OUTCOMES: readonly StreamOutcome[] = ["done", "cancelled", "failed"];

export type StreamType = BulkType<StreamDefinition | MirroredSetDefinition>;

export interface Chunk {
  readonly records: number;
  readonly bytes: Uint8Array;
}

export function beginStep(step: number, id: number): BitWriter {
  const writer = beginMessage(STREAM);
  writer.write(step, 3);
  writer.writeSized(id);
  return writer;
}

export function encodeOutcome(step: number, id: number, outcome: StreamOutcome): Uint8Array {
  const writer = beginStep(step, id);
  writer.write(Math.abs(OUTCOMES.indexOf(outcome)), 2);
  return writer.view();
}

export function readOutcome(reader: BitReader): StreamOutcome {
  const outcome = OUTCOMES[reader.read(2)];
  if (outcome === undefined) throw new MalformedError("a stream ended in an unknown way");
  return outcome;
}

/** Every record takes at least a byte, so that a limit on bytes is also one on work. */
export function paddingAfter(recordBits: number): number {
  return Math.max(0, 8 - recordBits);
}

/** The longest message about streams that an honest client can send. */
export function maxClientStreamBytes(types: readonly BulkType[]): number {
  const sizes = (types as readonly StreamType[]).map(({ definition, maxBits }) =>
    definition.from === "client" ? HEADER_BYTES + CHUNK_BYTES + Math.ceil(maxBits / 8) : HEADER_BYTES,
  );
  return Math.max(0, ...sizes);
}
