import { grown, IntList } from "../core/arrays.ts";

/** A set of entities, as a mask for each main page, that lists the pages in which it has any. */
export class RowMarks {
  private masks = new Int32Array(0);
  private isListed = new Int32Array(0);
  private readonly pages = new IntList();

  add(page: number, rows: number): void {
    if (rows === 0) return;
    this.masks = grown(this.masks, page + 1);
    this.isListed = grown(this.isListed, page + 1);
    this.masks[page] |= rows;
    if (this.isListed[page] === 0) this.pages.push(page);
    this.isListed[page] = 1;
  }

  rowsOf(page: number): number {
    return page < this.masks.length ? this.masks[page] : 0;
  }

  /** Returns whether it was there. */
  delete(slot: number): boolean {
    if ((this.rowsOf(slot >>> 5) & (1 << slot)) === 0) return false;
    this.masks[slot >>> 5] &= ~(1 << slot);
    return true;
  }

  /** Empties it, a page at a time. */
  drain(visit: (page: number, rows: number) => void): void {
    for (let i = 0; i < this.pages.length; i++) {
      const page = this.pages.items[i];
      const rows = this.masks[page];
      this.masks[page] = 0;
      this.isListed[page] = 0;
      if (rows !== 0) visit(page, rows);
    }
    this.pages.length = 0;
  }
}
