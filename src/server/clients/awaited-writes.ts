import { retain } from "../../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../../core/bits.ts";
import { PAGE_ROWS } from "../../store/page.ts";
import type { Viewer } from "../sending/viewer.ts";

/** What keeping one page costs. */
const PAGE_BYTES = 32;

interface Rows {
  readonly page: number;
  mask: number;
}

/**
 * What a request wrote, which its client must have before the reply. Behind an async handler that is all that moved
 * meanwhile, so it is gone through once, and each later look costs only what has arrived since.
 */
export class AwaitedWrites {
  private readonly rows: Rows[] = [];
  private isSifted = false;
  private readonly tick: number;

  /** The client must have them as of `tick`. */
  constructor(tick: number) {
    this.tick = tick;
  }

  /** Its size, once it is known which pages concern the client. */
  get bytes(): number {
    return this.isSifted ? PAGE_BYTES * this.rows.length : 0;
  }

  add(page: number, mask: number): void {
    this.rows.push({ page, mask });
  }

  /** `hurry` is told of slots that are entering or leaving. */
  haveArrived(viewer: Viewer, hurry: (slot: number) => unknown): boolean {
    const { rows } = this;
    if (!this.isSifted) retain(rows, (written) => this.sift(written, viewer, hurry));
    this.isSifted = true;
    while (rows.length > 0 && !this.sift(rows[rows.length - 1], viewer, hurry)) rows.pop();
    return rows.length === 0;
  }

  /** Takes out the rows that the client has, and returns whether any are left. */
  private sift(written: Rows, { presence, holdings }: Viewer, hurry: (slot: number) => unknown): boolean {
    const isHeld = holdings.search(written.page) >= 0;
    if (presence.isIdle && !isHeld) return false;
    for (let rest = written.mask; rest !== 0; rest = withoutLowestBit(rest)) {
      const slot = written.page * PAGE_ROWS + lowestBit(rest);
      if (presence.isUnsettled(slot)) hurry(slot);
      else if (!isHeld || holdings.hasAsOf(slot, this.tick)) written.mask &= ~(1 << slot);
    }
    return written.mask !== 0;
  }
}
