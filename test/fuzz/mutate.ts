/** Values at which lengths, counts and floats tend to go wrong, as little-endian bytes. */
const EDGES = [
  [0],
  [1],
  [0x7f],
  [0x80],
  [0xff],
  [0xff, 0xff],
  [0, 0, 0, 0],
  [0xff, 0xff, 0xff, 0x7f],
  [0, 0, 0, 0x80],
  [0xff, 0xff, 0xff, 0xff],
  [0, 0, 0xc0, 0x7f],
  [0, 0, 0x80, 0x7f],
  [0, 0, 0, 0, 0, 0, 0xf8, 0x7f],
  [0, 0, 0, 0, 0, 0, 0xf0, 0xff],
  // The largest `small`: eight zeros, a length of 32, and 32 ones.
  [0, 0xff, 0xff, 0xff, 0xff, 0x1f],
];

/** A whole number from 0 up to, but not including, `limit`. */
export const below = (random, limit) => Math.floor(random.next() * limit);

export const noise = (random, length) => Uint8Array.from({ length }, () => below(random, 256));

const joined = (...pieces) => new Uint8Array(Buffer.concat(pieces));

/** Wildwire's formats are not aligned to bytes, so a value is written from any bit on. */
function overwrite(bytes, fromBit, value) {
  for (let i = 0; i < 8 * value.length; i++) {
    const [at, mask] = [(fromBit + i) >>> 3, 1 << ((fromBit + i) & 7)];
    bytes[at] = (value[i >>> 3] >>> (i & 7)) & 1 ? bytes[at] | mask : bytes[at] & ~mask;
  }
  return bytes;
}

const EDITS = [
  (bytes, at, random) => bytes.fill(bytes[at] ^ (1 << below(random, 8)), at, at + 1),
  (bytes, at, random) => bytes.fill(bytes[at] ^ (1 << below(random, 8)), at, at + 1),
  (bytes, at, random) => bytes.fill(bytes[at] + random.pick([-2, -1, 1, 2]), at, at + 1),
  (bytes, at, random) => overwrite(bytes, 8 * at, noise(random, 1 + below(random, 4))),
  (bytes, at, random) => overwrite(bytes, 8 * at, random.pick(EDGES)),
  (bytes, at, random) => overwrite(bytes, 8 * at + below(random, 8), random.pick(EDGES)),
  (bytes, at) => bytes.slice(0, at),
  (bytes, at, random) => joined(bytes.subarray(0, at), bytes.subarray(at + 1 + below(random, 8))),
  (bytes, at, random) => joined(bytes.subarray(0, at), noise(random, 1 + below(random, 8)), bytes.subarray(at)),
  (bytes, at, random) => joined(bytes.subarray(0, at + 1 + below(random, 64)), bytes.subarray(at)),
  (bytes, at, random, others) => {
    const other = random.pick([bytes, ...others]);
    return joined(bytes.subarray(0, at), other.subarray(below(random, other.length)));
  },
];

/** A changed copy of `bytes`: usually by one edit, at times by a few. Pieces of `others` may be spliced in. */
export function mutate(bytes, random, others = []) {
  let changed = new Uint8Array(bytes);
  do changed = random.pick(EDITS)(changed, below(random, changed.length), random, others);
  while (random.chance(0.3));
  return changed;
}
