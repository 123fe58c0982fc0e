/** Index of the lowest set bit of a non-zero mask. */
export function lowestBit(mask: number): number {
  return 31 - Math.clz32(mask & -mask);
}

/** `mask` without its lowest set bit. The `| 0` keeps the subtraction in 32-bit integers when bit 31 is the last. */
export function withoutLowestBit(mask: number): number {
  return mask & ((mask - 1) | 0);
}

/** A mask of the bits from 0 to `last`. */
export function bitsUpTo(last: number): number {
  return ~(-2 << last);
}

export function countBits(mask: number): number {
  // Sums within pairs of bits, then fours, then bytes; the multiplication adds up the bytes.
  const pairs = (mask - ((mask >>> 1) & 0x55555555)) | 0;
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** Bits needed to hold an unsigned 32-bit value; none for zero. */
export function bitLength(value: number): number {
  return 32 - Math.clz32(value);
}

/** The counter nearest to `near` whose low 16 bits are `low`. */
export function widen16(low: number, near: number): number {
  return near + (((low - near) << 16) >> 16);
}
