import { grown } from "../../core/arrays.ts";

// An entry's fields.
export const PAGE = 0;
/** Masks of rows. */
export const IN_STEP = 1;
export const STRAGGLING = 2;
/** Its block in `Stragglers`, while any row straggles. */
export const BLOCK = 3;
/** From here on, a mask of rows for each tier's cohort. */
export const COHORTS = 4;

/** One entry for each page in which a client has something awake or outstanding, end to end in page order. */
export class PageEntries {
  items = new Int32Array(0);
  length = 0;
  readonly entrySize: number;

  constructor(tiers: number) {
    this.entrySize = COHORTS + tiers;
  }

  /** Where the page's entry is, or the complement of where it would go. */
  search(page: number): number {
    const { entrySize } = this;
    let low = 0;
    for (let high = (this.length / entrySize) | 0; low < high; ) {
      const middle = (low + high) >>> 1;
      const found = this.items[middle * entrySize + PAGE];
      if (found === page) return middle * entrySize;
      if (found < page) low = middle + 1;
      else high = middle;
    }
    return ~(low * entrySize);
  }

  /** Where the page's entry is, after making one if need be. */
  open(page: number): number {
    const found = this.search(page);
    if (found >= 0) return found;
    const at = ~found;
    const { entrySize } = this;
    this.items = grown(this.items, this.length + entrySize);
    this.items.copyWithin(at + entrySize, at, this.length).fill(0, at, at + entrySize);
    this.items[at + PAGE] = page;
    this.length += entrySize;
    return at;
  }

  /** All the rows of an entry. */
  rowsOf(at: number): number {
    let rows = this.items[at + IN_STEP] | this.items[at + STRAGGLING];
    for (let field = COHORTS; field < this.entrySize; field++) rows |= this.items[at + field];
    return rows;
  }

  /** Takes rows out of step and out of their cohorts. */
  protected unlist(at: number, rows: number): void {
    this.items[at + IN_STEP] &= ~rows;
    for (let field = COHORTS; field < this.entrySize; field++) this.items[at + field] &= ~rows;
  }

  removeEmpty(): void {
    const { items, entrySize } = this;
    let kept = 0;
    for (let at = 0; at < this.length; at += entrySize) {
      if (this.rowsOf(at) === 0) continue;
      for (let field = 0; field < entrySize; field++) items[kept + field] = items[at + field];
      kept += entrySize;
    }
    this.length = kept;
  }
}
