import { grown } from "../core/arrays.ts";

// An entry's fields.
export const PAGE = 0;
/** Masks of rows. */
export const IN_STEP = 1;
export const STRAGGLING = 2;
/** Its block in `Stragglers`, while any row straggles. */
export const BLOCK = 3;
export const ENTRY_SIZE = 4;

/** One entry for each page in which a client has something awake or outstanding, end to end in page order. */
export class PageEntries {
  items = new Int32Array(0);
  length = 0;

  /** Where the page's entry is, or the complement of where it would go. */
  search(page: number): number {
    let low = 0;
    for (let high = this.length / ENTRY_SIZE; low < high; ) {
      const middle = (low + high) >>> 1;
      const found = this.items[middle * ENTRY_SIZE + PAGE];
      if (found === page) return middle * ENTRY_SIZE;
      if (found < page) low = middle + 1;
      else high = middle;
    }
    return ~(low * ENTRY_SIZE);
  }

  /** Where the page's entry is, after making one if need be. */
  open(page: number): number {
    const found = this.search(page);
    if (found >= 0) return found;
    const at = ~found;
    this.items = grown(this.items, this.length + ENTRY_SIZE);
    this.items.copyWithin(at + ENTRY_SIZE, at, this.length).fill(0, at, at + ENTRY_SIZE);
    this.items[at + PAGE] = page;
    this.length += ENTRY_SIZE;
    return at;
  }

  removeEmpty(): void {
    const { items } = this;
    let kept = 0;
    for (let at = 0; at < this.length; at += ENTRY_SIZE) {
      if ((items[at + IN_STEP] | items[at + STRAGGLING]) === 0) continue;
      for (let field = 0; field < ENTRY_SIZE; field++) items[kept + field] = items[at + field];
      kept += ENTRY_SIZE;
    }
    this.length = kept;
  }
}
