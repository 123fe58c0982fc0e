// Every message starts with a small that says what it is.
//
//   from either side  STREAM        see streams/wire.ts
//   from a client     HELLO         16 bits of PROTOCOL_VERSION, 32 bits of the definitions' hash, a flag if loading
//                     READY         nothing: the client has finished loading
//                     DELAY         16 bits: its interpolation delay in milliseconds
//                     FIRST_COMMAND + the command's index, then its fields in name order
//   from the server   WELCOME       float64 each: the tick, ticks a second, the peer's id
//                     DEFINITIONS   text: the server's manifest as JSON, when the hashes differ
//                     LARGE_ENTITY  16 bits of tick, then an ENTER notice that did not fit a packet
//                     REPLY         see replies.ts
//                     FIRST_EVENT + the event's index, 16 bits of tick if it is interpolated, then its fields in name order

import { type BitReader, BitWriter, MAX_SMALL_BITS } from "../core/bit-stream.ts";
import { MalformedError, show } from "../core/errors.ts";
import { CloseReason } from "../link/goodbye.ts";
import type { EntityScope } from "../schema/field.ts";
import { MAX_VALUE_BYTES } from "../schema/field.ts";
import type { Game } from "../schema/game.ts";
import type { Manifest } from "../schema/manifest.ts";
import type { MessageType } from "../schema/message-type.ts";

export const PROTOCOL_VERSION = 1;

export const STREAM = 2;

export const HELLO = 0;
export const READY = 1;
export const DELAY = 3;
export const FIRST_COMMAND = 4;

export const WELCOME = 0;
export const DEFINITIONS = 1;
export const LARGE_ENTITY = 4;
export const REPLY = 3;
export const FIRST_EVENT = 5;

/** The pace at which a client sends messages. The server allows twice as much. */
export const CLIENT_BYTES_PER_SECOND = 128 * 1024;
export const MAX_SERVER_MESSAGE_BYTES = 4 * MAX_VALUE_BYTES;

const HELLO_BYTES = 7;

/** The longest message that an honest client of `game` can send. */
export function maxClientMessageBytes(game: Game): number {
  return Math.max(HELLO_BYTES, ...game.commands.map((type) => Math.ceil((MAX_SMALL_BITS + type.maxBits) / 8)));
}

const writer = new BitWriter();

/** Starts a message. The writer, and the bytes that the encoders below return, are valid until the next message. */
export function beginMessage(kind: number): BitWriter {
  writer.rewind(0);
  writer.writeSmall(kind);
  return writer;
}

export function encodeHello(hash: number, isLoading = false): Uint8Array {
  beginMessage(HELLO).write(PROTOCOL_VERSION, 16);
  writer.write(hash, 32);
  writer.writeFlag(isLoading);
  return writer.view();
}

export function readHello(reader: BitReader): { hash: number; isLoading: boolean } {
  const version = reader.read(16);
  if (version !== PROTOCOL_VERSION) throw versionMismatch(version);
  return { hash: reader.read(32), isLoading: reader.readFlag() };
}

export function encodeReady(): Uint8Array {
  return beginMessage(READY).view();
}

export function encodeDelay(delayMs: number): Uint8Array {
  beginMessage(DELAY).write(Math.round(delayMs), 16);
  return writer.view();
}

export function readDelayMs(reader: BitReader): number {
  return reader.read(16);
}

export function versionMismatch(clientVersion: unknown): CloseReason {
  const versions = `The client speaks version ${show(clientVersion)} of the protocol and the server ${PROTOCOL_VERSION}`;
  return new CloseReason("mismatch", `${versions}; use the same release of Wildwire on both`);
}

export interface Welcome {
  readonly tick: number;
  readonly tickRate: number;
  readonly peerId: number;
}

export function encodeWelcome({ tick, tickRate, peerId }: Welcome): Uint8Array {
  beginMessage(WELCOME);
  for (const value of [tick, tickRate, peerId]) writer.writeFloat64(value);
  return writer.view();
}

export function readWelcome(reader: BitReader): Welcome {
  return { tick: reader.readFloat64(), tickRate: reader.readFloat64(), peerId: reader.readFloat64() };
}

export function encodeDefinitions(manifest: Manifest): Uint8Array {
  beginMessage(DEFINITIONS).writeText(JSON.stringify(manifest));
  return writer.view();
}

export function readDefinitions(reader: BitReader): Manifest {
  const text = reader.readText(MAX_SERVER_MESSAGE_BYTES);
  try {
    return [...new Map<string, string>(JSON.parse(text))];
  } catch {
    throw new MalformedError("the server's definitions cannot be read");
  }
}

/** Checks and encodes a command or an event. `firstKind` is `FIRST_COMMAND` or `FIRST_EVENT`. */
export function encodePayload(
  firstKind: number,
  type: MessageType,
  payload: unknown,
  scope: EntityScope,
  tick = 0,
): Uint8Array {
  const stored = type.payload.accept(payload ?? {}, type.name, scope);
  beginMessage(firstKind + type.index);
  if (type.interpolated) writer.write(tick & 0xffff, 16);
  type.payload.write(writer, stored);
  return writer.view();
}

/** A command or event that has been read. Its references are resolved when it is handled. */
export interface Received {
  readonly type: MessageType;
  readonly stored: unknown;
  /** Of an interpolated event: the low 16 bits of the tick that sent it. */
  readonly tick?: number;
}

/** Reads the command or event at `index` among `types`. */
export function readPayload(reader: BitReader, types: readonly MessageType[], index: number): Received {
  const type = types[index];
  if (type === undefined) throw new MalformedError("a message is of an unknown kind");
  try {
    const tick = type.interpolated ? reader.read(16) : undefined;
    const stored = type.payload.read(reader);
    reader.expectEnd();
    return { type, stored, tick };
  } catch (error) {
    throw error instanceof MalformedError ? new MalformedError(`${type.name}: ${error.message}`) : error;
  }
}
