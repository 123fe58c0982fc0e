/** A number from -1 to 1 that depends only on the arguments, which must be whole. */
export function hash(x: number, z: number, seed: number): number {
  let bits = Math.imul(x, 0x2c1b3c6d) + Math.imul(z, 0x297a2d39) + Math.imul(seed, 0x632be5ab);
  bits = Math.imul(bits ^ (bits >>> 15), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 13), 0x846ca68b);
  return (bits ^ (bits >>> 16)) / 2 ** 31;
}

/** Smooth bumps from -1 to 1, about `widthMetres` across. */
export function noise(x: number, z: number, widthMetres: number, seed: number): number {
  const column = Math.floor(x / widthMetres);
  const row = Math.floor(z / widthMetres);
  const across = ease(x / widthMetres - column);
  const near = mix(hash(column, row, seed), hash(column + 1, row, seed), across);
  const far = mix(hash(column, row + 1, seed), hash(column + 1, row + 1, seed), across);
  return mix(near, far, ease(z / widthMetres - row));
}

export function mix(from: number, to: number, share: number): number {
  return from + (to - from) * share;
}

/** An S-curve from 0 to 1, level outside that range. */
export function ease(share: number): number {
  const clamped = Math.min(1, Math.max(0, share));
  return clamped * clamped * (3 - 2 * clamped);
}
