import { grown, IntList } from "../core/arrays.ts";
import { countBits } from "../core/bits.ts";

/** What one tick is to send to one client. */
export class Due {
  /** A page and a mask of rows for each run, in page order. */
  readonly runs = new IntList();
  /** For each run with stragglers in it: where it is in `runs`, their mask, and their block. */
  readonly mixed = new IntList();

  get isAllStragglers(): boolean {
    const { runs, mixed } = this;
    if (2 * mixed.length !== 3 * runs.length) return false;
    for (let run = 0; 2 * run < runs.length; run++)
      if (mixed.items[3 * run + 1] !== runs.items[2 * run + 1]) return false;
    return true;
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
