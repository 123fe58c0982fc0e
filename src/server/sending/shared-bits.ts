import { BitWriter, peek } from "../../core/bit-stream.ts";

/** From this length on, a copy is left to the processor's own routine. */
const LONG_BITS = 1024;

/** Bits that are written once and copied into many packets, at any position. */
export class SharedBits extends BitWriter {
  /** By shift: the same bits after that many zeros, as far as they have been needed. One of them lines up with any packet. */
  private readonly shifted = Array.from({ length: 8 }, () => new BitWriter());

  clear(): void {
    this.rewind(0);
    for (const copy of this.shifted) copy.rewind(0);
  }

  /** Appends `count` bits to `target`, starting at bit `from`. */
  copyTo(target: BitWriter, from: number, count: number): void {
    if (count < 32) target.write(peek(this.words, from) & ~(-1 << count), count);
    else if (count < LONG_BITS) this.copyWords(target, from, count);
    else this.copyBytes(target, from, count);
  }

  private copyWords(target: BitWriter, from: number, count: number): void {
    target.reserve(count);
    const source = this.words;
    const { words, length } = target;
    const end = length + count;
    const shift = length & 31;
    words[length >>> 5] |= peek(source, from) << shift;
    // From here on whole words are written, each from two neighbours. What is copied beyond the end is then cleared.
    const offset = (from + 32 - shift) & 31;
    let next = (from + 32 - shift) >>> 5;
    let low = source[next];
    for (let at = (length >>> 5) + 1; at <= end >>> 5; at++) {
      const high = source[++next];
      words[at] = (low >>> offset) | ((high << 1) << (31 - offset));
      low = high;
    }
    target.rewind(end);
  }

  private copyBytes(target: BitWriter, from: number, count: number): void {
    const end = target.length + count;
    const head = -target.length & 7;
    const shift = -(from + head) & 7;
    const source = this.shifted[shift];
    if (source.length === 0) source.write(0, shift);
    const ready = source.length - shift;
    if (ready < from + count) this.copyWords(source, ready, from + count - ready);
    this.copyTo(target, from, head);
    target.reserve(count);
    const start = (from + head + shift) >>> 3;
    target.bytes.set(new Uint8Array(source.buffer, start, (count - head + 7) >>> 3), target.length >>> 3);
    target.rewind(end);
  }
}
