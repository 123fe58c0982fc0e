import { grown, IntList } from "../../core/arrays.ts";
import { countBits } from "../../core/bits.ts";
import { type Baselines, NO_BASELINES } from "../../protocol/motion.ts";

/** What one tick is to send to one client. */
export class Due {
  /** A page and a mask of rows for each run, in page order. */
  readonly runs = new IntList();
  /**
   * For each run that is not all on the usual baselines: where it is in `runs`, the mask of its stragglers, and their
   * block. A cohort has no stragglers, and its baselines in place of a block.
   */
  readonly mixed = new IntList();
  usual: Baselines = NO_BASELINES;

  get isAllStragglers(): boolean {
    const { runs, mixed } = this;
    if (2 * mixed.length !== 3 * runs.length) return false;
    for (let run = 0; 2 * run < runs.length; run++)
      if (mixed.items[3 * run + 1] !== runs.items[2 * run + 1]) return false;
    return true;
  }

  addCohort(page: number, rows: number, pair: Baselines): void {
    if (pair !== this.usual) this.addMixed(this.runs.length, 0, pair);
    this.runs.push(page);
    this.runs.push(rows);
  }

  addMixed(run: number, straggling: number, block: number): void {
    const { mixed } = this;
    const { length } = mixed;
    mixed.items = grown(mixed.items, length + 3);
    mixed.items[length] = run;
    mixed.items[length + 1] = straggling;
    mixed.items[length + 2] = block;
    mixed.length = length + 3;
  }

  countRows(): number {
    let count = 0;
    for (let at = 1; at < this.runs.length; at += 2) count += countBits(this.runs.items[at]);
    return count;
  }
}
