// Bits are packed from the least significant end of little-endian bytes.
//
//   small   n zeros, a one, n bits      value + 1 without its top bit, for values up to 254
//           8 zeros, sized              any other unsigned 32-bit value
//   sized   5 bits, then that many + 1  the value's bit length - 1, then the value
//   bytes   small, padding, bytes       the length, zeros up to a byte boundary, the contents

import { grown } from "./arrays.ts";
import { bitLength, lowestBit } from "./bits.ts";
import { MalformedError } from "./errors.ts";

const LARGEST_SMALL = 254;
/** The most bits that `writeSmall` takes. */
export const MAX_SMALL_BITS = 45;

/** UTF-8 takes up to three bytes for each unit of a string's `length`. */
export const MAX_BYTES_PER_UNIT = 3;

const float64 = new Float64Array(1);
const float64Halves = new Int32Array(float64.buffer);
const utf8Encoder = new TextEncoder();
const utf8Decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Unaligned bytes pass through here, so that they move a word at a time. */
let packedWords = new Int32Array(64);
let packedBytes = new Uint8Array(packedWords.buffer);

function roomToPack(length: number): Uint8Array {
  if (length > packedBytes.length) {
    packedWords = grown(packedWords, (length >>> 2) + 1);
    packedBytes = new Uint8Array(packedWords.buffer);
  }
  return packedBytes;
}

/** The 32 bits that start at bit `position`. The double shift avoids `<< 32`, which shifts by nothing. */
export function peek(words: Int32Array, position: number): number {
  const at = position >>> 5;
  const shift = position & 31;
  return (words[at] >>> shift) | ((words[at + 1] << 1) << (31 - shift));
}

/** The bits that `writeSmall` writes for a value up to 254, and how many they are, for writing several at once. */
export function smallBits(value: number): number {
  const zeros = 31 - Math.clz32(value + 1);
  return ((((value + 1) ^ (1 << zeros)) << 1) | 1) << zeros;
}

export function smallLength(value: number): number {
  return 63 - 2 * Math.clz32(value + 1);
}

/** A growing buffer of bits. Everything past `length` in the current word is zero, so a write needs no masking. */
export class BitWriter {
  length = 0;
  /** @internal */
  words = new Int32Array(64);
  /** @internal Asking a typed array for it is slow. */
  buffer = this.words.buffer;
  /** @internal */
  bytes = new Uint8Array(this.buffer);

  /** Appends `count` bits, at most 32. `value` must have no bits set above them. */
  write(value: number, count: number): void {
    const at = this.length >>> 5;
    const shift = this.length & 31;
    if (at + 3 >= this.words.length) this.reserve(count + 32);
    const words = this.words;
    words[at] |= value << shift;
    words[at + 1] = (value >>> 1) >>> (31 - shift);
    this.length += count;
  }

  writeFlag(flag: boolean): void {
    this.write(flag ? 1 : 0, 1);
  }

  writeSmall(value: number): void {
    if (value >>> 0 <= LARGEST_SMALL) {
      this.write(smallBits(value), smallLength(value));
    } else {
      this.write(0, 8);
      this.writeSized(value);
    }
  }

  writeSized(value: number): void {
    const count = bitLength(value | 1);
    this.write(count - 1, 5);
    this.write(value, count);
  }

  writeFloat64(value: number): void {
    float64[0] = value;
    this.write(float64Halves[0], 32);
    this.write(float64Halves[1], 32);
  }

  writeBytes(bytes: Uint8Array): void {
    this.writeSmall(bytes.length);
    this.reserve(bytes.length * 8 + 8);
    const start = (this.length + 7) >>> 3;
    this.bytes.set(bytes, start);
    this.rewind((start + bytes.length) * 8);
  }

  /** Unaligned, unlike `writeBytes`, so that the bits can later be copied to any position. */
  writePacked(bytes: Uint8Array): void {
    roomToPack(bytes.length).set(bytes);
    this.#pack(bytes.length);
  }

  writeText(text: string): void {
    this.#pack(utf8Encoder.encodeInto(text, roomToPack(MAX_BYTES_PER_UNIT * text.length)).written);
  }

  /** Sets bits in a byte that is already written. */
  setBits(byte: number, bits: number): void {
    this.bytes[byte] |= bits;
  }

  /** Forgets everything from bit `length` on. */
  rewind(length: number): void {
    this.length = length;
    this.words[length >>> 5] &= ~(-1 << (length & 31));
  }

  /** What has been written, valid until the next write. */
  view(): Uint8Array {
    return new Uint8Array(this.buffer, 0, (this.length + 7) >>> 3);
  }

  #pack(length: number): void {
    this.writeSmall(length);
    for (let at = 0, bits = 8 * length; bits > 0; bits -= 32)
      this.write(packedWords[at++] & (bits < 32 ? ~(-1 << bits) : -1), Math.min(bits, 32));
  }

  /** @internal */
  reserve(bits: number): void {
    const wordCount = ((this.length + bits) >>> 5) + 3;
    if (wordCount <= this.words.length) return;
    this.words = grown(this.words, wordCount);
    this.buffer = this.words.buffer;
    this.bytes = new Uint8Array(this.buffer);
  }
}

/** Reads what a `BitWriter` wrote. Reading past the end throws `MalformedError`. */
export class BitReader {
  position = 0;
  private end = 0;
  private words = new Int32Array(64);
  private bytes = new Uint8Array(this.words.buffer);

  /** Starts on a copy of `bytes`, which aligns them and leaves room to peek past the end. */
  load(bytes: Uint8Array): this {
    const wordCount = (bytes.length >>> 2) + 3;
    if (wordCount > this.words.length) {
      this.words = grown(this.words, wordCount);
      this.bytes = new Uint8Array(this.words.buffer);
    }
    this.bytes.set(bytes);
    this.position = 0;
    this.end = bytes.length * 8;
    return this;
  }

  /** The next `count` bits, at most 32. All 32 come back as a signed integer. */
  read(count: number): number {
    const bits = peek(this.words, this.position);
    this.skip(count);
    return count === 32 ? bits : bits & ~(-1 << count);
  }

  readFlag(): boolean {
    return this.read(1) === 1;
  }

  /** Values of 2³¹ and above come back as signed integers; `readCount` never does. */
  readSmall(): number {
    const bits = peek(this.words, this.position);
    if ((bits & 0xff) === 0) {
      this.skip(8);
      return this.readSized();
    }
    const zeros = lowestBit(bits);
    this.skip(2 * zeros + 1);
    return (((bits >>> (zeros + 1)) & ~(-1 << zeros)) | (1 << zeros)) - 1;
  }

  /** A `small` that may not exceed `max`. */
  readCount(max: number, what: string): number {
    const count = this.readSmall() >>> 0;
    if (count > max) throw new MalformedError(`${what} is ${count}, above its limit of ${max}`);
    return count;
  }

  readSized(): number {
    return this.read(this.read(5) + 1);
  }

  readFloat64(): number {
    float64Halves[0] = this.read(32);
    float64Halves[1] = this.read(32);
    return float64[0];
  }

  /** Valid until the next `load`. */
  readBytes(): Uint8Array {
    const length = this.readCount(this.end >>> 3, "a length");
    this.skip((-this.position & 7) + length * 8);
    return this.bytes.subarray((this.position >>> 3) - length, this.position >>> 3);
  }

  readPacked(maxBytes: number): Uint8Array {
    return this.#unpack(maxBytes).slice();
  }

  readText(maxBytes: number): string {
    const bytes = this.#unpack(maxBytes);
    try {
      return utf8Decoder.decode(bytes);
    } catch {
      throw new MalformedError("a string is not UTF-8");
    }
  }

  /** Valid until the next packed bytes are read or written. */
  #unpack(maxBytes: number): Uint8Array {
    const length = this.readCount(Math.min(maxBytes, this.end >>> 3), "a length");
    const bytes = roomToPack(length);
    for (let at = 0, bits = 8 * length; bits > 0; bits -= 32) packedWords[at++] = this.read(Math.min(bits, 32));
    return bytes.subarray(0, length);
  }

  /** Throws unless only the padding of the last byte is left. */
  expectEnd(): void {
    if (this.end - this.position >= 8) throw new MalformedError("there are bytes after the end");
  }

  private skip(count: number): void {
    this.position += count;
    if (this.position > this.end) throw new MalformedError("it ends too early");
  }
}
