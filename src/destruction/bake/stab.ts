// What is inside a mesh that may be open, doubled or inside out? Each of the three lines through a point votes, once from
// each end. Baking and cutting both ask this way, so the cells and the faces of a cut agree.

/** Of six. A box with no bottom and no back still has four, and a lone plane gives one. */
export const VOTES_FOR_INSIDE = 4;

const STEPS_PER_CELL = 4096;
const LEAVING = 256;
const FLAGS = 512;

/** Twice the area of an edge and a point, never 0: a point on an edge belongs to just one of the triangles that share it. */
function side(au: number, av: number, bu: number, bv: number): number {
  return au * bv - av * bu || (av - bv || bu - au) * 1e-30;
}

/**
 * Where a line along `axis` crosses a triangle, as a number that sorts by place, or NaN if it misses. `corners` holds nine
 * coordinates in cells from `at`; `u` and `v` are the line's on the next two axes.
 */
export function crossing(corners: Float32Array, at: number, axis: number, u: number, v: number, material = 0): number {
  const atU = at + ((axis + 1) % 3);
  const atV = at + ((axis + 2) % 3);
  const au = corners[atU] - u;
  const av = corners[atV] - v;
  const bu = corners[atU + 3] - u;
  const bv = corners[atV + 3] - v;
  const cu = corners[atU + 6] - u;
  const cv = corners[atV + 6] - v;
  const a = side(bu, bv, cu, cv);
  const b = side(cu, cv, au, av);
  if (!(a * b > 0)) return Number.NaN;
  const c = side(au, av, bu, bv);
  if (!(a * c > 0)) return Number.NaN;
  const place = (a * corners[at + axis] + b * corners[at + axis + 3] + c * corners[at + axis + 6]) / (a + b + c);
  return Math.round(place * STEPS_PER_CELL) * FLAGS + (a > 0 ? LEAVING : 0) + material;
}

/** Seen from the line's low end, a gap lies behind more faces that enter a solid than faces that leave one. */
const FROM_BELOW = 1;
const FROM_ABOVE = 2;
/** The faces around the gap look into it: a room, or a solid that is inside out. */
export const FACED = 4;

export const votesOf = (verdict: number): number => (verdict & 1) + ((verdict >> 1) & 1);

/** The crossings of one line, and a verdict on each gap. Gap `i` ends at crossing `i`. */
export class Stab {
  count = 0;
  verdicts = new Uint8Array(65);
  private crossings = new Float64Array(64);

  add(crossing: number): void {
    if (this.count === this.crossings.length) {
      const larger = new Float64Array(2 * this.count);
      larger.set(this.crossings);
      this.crossings = larger;
      this.verdicts = new Uint8Array(larger.length + 1);
    }
    this.crossings[this.count++] = crossing;
  }

  /** In cells. */
  placeOf(index: number): number {
    return Math.floor(this.crossings[index] / FLAGS) / STEPS_PER_CELL;
  }

  materialOf(index: number): number {
    return this.crossings[index] & (LEAVING - 1);
  }

  enters(index: number): boolean {
    return (this.crossings[index] & LEAVING) === 0;
  }

  /** Sorts the crossings and fills `verdicts`. */
  judge(): void {
    const { count, verdicts } = this;
    this.sort();
    let isSound = true;
    let depth = 0;
    verdicts[0] = 0;
    for (let i = 0; i < count; i++) {
      if (this.enters(i)) depth++;
      else if (depth > 0) depth--;
      else isSound = false;
      verdicts[i + 1] = depth > 0 ? FROM_BELOW : 0;
    }
    if (depth > 0) isSound = false;
    depth = 0;
    for (let i = count - 1; i >= 0; i--) {
      depth = this.enters(i) ? Math.max(0, depth - 1) : depth + 1;
      if (depth > 0) verdicts[i] |= FROM_ABOVE;
    }
    if (isSound || count % 2 === 1) return;
    // The faces pair up but their directions do not, so some are flipped.
    for (let i = 1; i < count; i += 2) verdicts[i] = FROM_BELOW | FROM_ABOVE | (verdicts[i] === 0 ? FACED : 0);
  }

  private sort(): void {
    const { count, crossings } = this;
    if (count > 24) crossings.subarray(0, count).sort();
    for (let i = 1; i < count; i++) {
      const moving = crossings[i];
      let to = i;
      for (; to > 0 && crossings[to - 1] > moving; to--) crossings[to] = crossings[to - 1];
      crossings[to] = moving;
    }
  }
}
