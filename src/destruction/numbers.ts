// Whole numbers as bits, from the least significant end of each byte.
//
//   fixed      as many bits as both sides know that it needs
//   natural    n zeros, a one, n + 4 bits: the value + 16 without its top bit
//   signed     a natural of twice the size, less 1 if negative

const SHORTEST_BITS = 4;

/** The bits that a fixed number below `count` takes. */
export const bitsFor = (count: number): number => 32 - Math.clz32(count - 1);

export class NumberWriter {
  readonly bytes: number[] = [];
  private length = 0;

  fixed(value: number, bits: number): void {
    for (let bit = 0; bit < bits; bit++, this.length++) {
      if ((this.length & 7) === 0) this.bytes.push(0);
      this.bytes[this.length >> 3] |= ((value >>> bit) & 1) << (this.length & 7);
    }
  }

  natural(value: number): void {
    const padded = value + (1 << SHORTEST_BITS);
    const bits = 31 - Math.clz32(padded);
    this.fixed(1 << (bits - SHORTEST_BITS), bits - SHORTEST_BITS + 1);
    this.fixed(padded, bits);
  }

  signed(value: number): void {
    this.natural((value << 1) ^ (value >> 31));
  }
}

/** It reads zeros past the end. */
export class NumberReader {
  private readonly bytes: ArrayLike<number>;
  private position = 0;

  constructor(bytes: ArrayLike<number>) {
    this.bytes = bytes;
  }

  /** The bytes that it has not started on. */
  get rest(): number[] {
    return Array.from(this.bytes).slice((this.position + 7) >> 3);
  }

  fixed(bits: number): number {
    let value = 0;
    for (let bit = 0; bit < bits; bit++, this.position++)
      value |= (((this.bytes[this.position >> 3] ?? 0) >> (this.position & 7)) & 1) << bit;
    return value;
  }

  natural(): number {
    let bits = SHORTEST_BITS;
    while (this.fixed(1) === 0 && bits < 30) bits++;
    return (this.fixed(bits) | (1 << bits)) - (1 << SHORTEST_BITS);
  }

  signed(): number {
    const value = this.natural();
    return (value >>> 1) ^ -(value & 1);
  }
}
