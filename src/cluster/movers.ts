import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { RowMarks } from "../saves/row-marks.ts";
import type { Handle } from "../store/handle.ts";
import type { Page } from "../store/page.ts";
import type { Store, WriteReader } from "../store/store.ts";

/** Notes which entities may have moved, spawned or changed hands, so that those at rest are never looked at. */
export class Movers implements WriteReader {
  private readonly marks = new RowMarks();
  private readonly store: Store;

  constructor(store: Store) {
    this.store = store;
    store.readers.push(this);
    // What has been loaded may have been on loan, or just about to go.
    for (const page of store.pages) if (page.main === page) this.marks.add(page.index, page.taken);
  }

  written(page: Page, rows: number): void {
    this.marks.add(page.main.index, page.part === page.type.place?.part ? rows : rows & page.fresh);
  }

  edited({ _page, _row }: Handle, property: string): void {
    if (property === "owner") this.marks.add(_page.index, 1 << _row);
  }

  despawned(): void {}

  /** Visits the originals among them that have an owner, or lie where `isHome` says no. */
  drain(isHome: (x: number, z: number) => boolean, visit: (entity: Handle) => void): void {
    this.store.settle();
    this.marks.drain((index, rows) => {
      const main = this.store.pages[index];
      const page = main.type.place && main.parts[main.type.place.part.position];
      for (let rest = rows & ~main.copies; rest !== 0; rest = withoutLowestBit(rest)) {
        const row = lowestBit(rest);
        const isOdd = ((main.owned >>> row) & 1) === 1 || (page !== undefined && !isHome(page.x(row), page.z(row)));
        if (isOdd && main.handles[row] !== undefined) visit(main.handles[row]);
      }
    });
  }
}
