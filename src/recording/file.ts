// A recording, in the notation of core/bit-stream.ts:
//
//   4 bytes   "WWRC"
//   16 bits   FORMAT_VERSION
//   16 bits   PROTOCOL_VERSION
//   32 bits   the file's length in bytes
//   32 bits   FNV-1a of all the bytes that follow
//   bytes     the definitions' manifest, as the text of a DEFINITIONS message
//   entries, to the end of the file:
//     2 bits    SESSION, STATE, MESSAGE or FURTHER_MESSAGE
//     small     milliseconds since the entry before
//     bytes     nothing; a state packet's body; a whole message

import { BitReader, BitWriter } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import { encodeDefinitions, PROTOCOL_VERSION, readDefinitions } from "../protocol/messages.ts";
import type { Game } from "../schema/game.ts";
import { describeDifferences } from "../schema/manifest.ts";

/** The client has joined, for the first time or afresh. */
export const SESSION = 0;
export const STATE = 1;
export const MESSAGE = 2;
/** One that came in the same packet as the entry before. */
export const FURTHER_MESSAGE = 3;

/** Positions in a file are counted in bits, in 31 of them. */
export const MAX_FILE_BYTES = 128 * 1024 * 1024;
const FORMAT_VERSION = 1;
const MAGIC = [..."WWRC"].map((letter) => letter.charCodeAt(0));
const HEADER_BYTES = 16;
/** An entry's kind, time, length and padding. */
const MOST_OVERHEAD_BYTES = 13;
/** A session can take two bytes of a file. Past this many, a seek may start a few KiB earlier than it needs to. */
const MAX_DENSE_SESSIONS = 4096;
const SPARSE_SESSION_BITS = 8 * 4096;

/** Why bytes cannot be played. */
export class RecordingError extends Error {
  override name = "RecordingError";
  readonly code: "not-a-recording" | "version" | "damaged" | "mismatch";

  /** @internal */
  constructor(code: RecordingError["code"], message: string) {
    super(message);
    this.code = code;
  }
}

export function damaged(why: string): RecordingError {
  return new RecordingError("damaged", `The recording is damaged: ${why}`);
}

/** A file that grows by entries, and is whole after each. */
export class FileWriter {
  private readonly writer = new BitWriter();
  private lastMs: number | undefined = undefined;

  constructor(game: Game) {
    for (let i = 0; i < HEADER_BYTES; i++) this.writer.write(MAGIC[i] ?? 0, 8);
    this.writer.writeBytes(encodeDefinitions(game.manifest));
  }

  get byteLength(): number {
    return this.writer.length >>> 3;
  }

  lengthWith(bytes: Uint8Array): number {
    return this.byteLength + MOST_OVERHEAD_BYTES + bytes.length;
  }

  add(kind: number, nowMs: number, bytes: Uint8Array): void {
    const atMs = Math.max(Math.round(nowMs), this.lastMs ?? -Infinity);
    this.writer.write(kind, 2);
    this.writer.writeSmall(atMs - (this.lastMs ?? atMs));
    this.writer.writeBytes(bytes);
    this.lastMs = atMs;
  }

  copy(): Uint8Array<ArrayBuffer> {
    const file = this.writer.view().slice();
    const header = new DataView(file.buffer);
    header.setUint16(4, FORMAT_VERSION, true);
    header.setUint16(6, PROTOCOL_VERSION, true);
    header.setUint32(8, file.length, true);
    header.setInt32(12, checksumOf(file), true);
    return file;
  }
}

export interface Entry {
  readonly kind: number;
  /** Since the first entry. */
  readonly atMs: number;
  readonly bytes: Uint8Array;
  /** Where the entry after it starts, in bits. */
  readonly end: number;
}

/** A file that has been checked. Entries are read from it as they are needed. */
export class FileReader {
  /** Where playing can start: the entries that start sessions, of which there is at least one. */
  readonly sessions: Entry[] = [];
  readonly endMs: number = 0;
  private readonly reader: BitReader;
  private readonly bitLength: number;

  constructor(game: Game, file: Uint8Array) {
    checkHeader(file);
    this.reader = new BitReader().load(file);
    this.reader.position = 8 * HEADER_BYTES;
    this.bitLength = 8 * file.length;
    try {
      checkDefinitions(game, this.reader.readBytes());
      const first = this.after({ atMs: 0, end: this.reader.position });
      if (first?.kind !== SESSION) throw new MalformedError("it does not start with a session");
      for (let entry: Entry | undefined = first; entry !== undefined; entry = this.after(entry)) {
        if (entry.kind === SESSION) this.index(entry);
        this.endMs = entry.atMs;
      }
    } catch (error) {
      throw error instanceof MalformedError ? damaged(error.message) : error;
    }
  }

  after({ atMs, end }: Pick<Entry, "atMs" | "end">): Entry | undefined {
    if (end === this.bitLength) return undefined;
    const { reader } = this;
    reader.position = end;
    const kind = reader.read(2);
    return { kind, atMs: atMs + (reader.readSmall() >>> 0), bytes: reader.readBytes(), end: reader.position };
  }

  private index(session: Entry): void {
    const { sessions } = this;
    if (sessions.length < MAX_DENSE_SESSIONS || session.end - sessions[sessions.length - 1].end >= SPARSE_SESSION_BITS)
      sessions.push(session);
  }
}

function checkHeader(file: Uint8Array): void {
  if (MAGIC.some((byte, i) => file[i] !== byte)) {
    const hint = file[0] === 0x1f && file[1] === 0x8b ? ". It is compressed with gzip, so unpack it first" : "";
    throw new RecordingError("not-a-recording", `This is not a Wildwire recording${hint}`);
  }
  if (file.length < HEADER_BYTES) throw damaged("it ends within its header");
  const header = new DataView(file.buffer, file.byteOffset);
  checkVersion("format", header.getUint16(4, true), FORMAT_VERSION);
  checkVersion("protocol", header.getUint16(6, true), PROTOCOL_VERSION);
  const length = header.getUint32(8, true);
  if (length !== file.length) throw damaged(`it has ${file.length} bytes, but was saved with ${length}`);
  if (length > MAX_FILE_BYTES) throw damaged(`it is over the limit of ${MAX_FILE_BYTES} bytes`);
  if (header.getInt32(12, true) !== checksumOf(file)) throw damaged("its checksum is wrong");
}

function checkVersion(what: string, found: number, known: number): void {
  if (found === known) return;
  const versions = `The recording has version ${found} of the ${what}, and this Wildwire reads version ${known}`;
  throw new RecordingError("version", `${versions}; play it with the release that made it`);
}

function checkDefinitions(game: Game, message: Uint8Array): void {
  const reader = new BitReader().load(message);
  reader.readSmall();
  const recorded = readDefinitions(reader);
  if (JSON.stringify(recorded) === JSON.stringify([...new Map(game.manifest)])) return;
  const differences = describeDifferences(game.manifest, recorded);
  throw new RecordingError("mismatch", `The recording is of a server with other definitions. ${differences}`);
}

function checksumOf(file: Uint8Array): number {
  let hash = 0x811c9dc5 | 0;
  for (let i = HEADER_BYTES; i < file.length; i++) hash = Math.imul(hash ^ file[i], 0x01000193);
  return hash;
}
