interface Entry<Item> {
  readonly due: number;
  readonly serial: number;
  readonly item: Item;
}

const isBefore = <Item>(a: Entry<Item>, b: Entry<Item>): boolean => (a.due - b.due || a.serial - b.serial) < 0;

/** A binary heap of items by due time. Those that are due together leave in the order that they came. */
export class DueQueue<Item> {
  private readonly heap: Entry<Item>[] = [];
  private serial = 0;

  get size(): number {
    return this.heap.length;
  }

  add(due: number, item: Item): void {
    const { heap } = this;
    const entry = { due, serial: this.serial++, item };
    let at = heap.length;
    for (; at > 0 && isBefore(entry, heap[(at - 1) >> 1]); at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = entry;
  }

  /** How many items are due by `time`. */
  countDue(time: number, from = 0): number {
    if (from >= this.heap.length || this.heap[from].due > time) return 0;
    return 1 + this.countDue(time, 2 * from + 1) + this.countDue(time, 2 * from + 2);
  }

  /** Takes the first item, if it is due by `time`. */
  take(time: number): Item | undefined {
    const { heap } = this;
    if (heap.length === 0 || heap[0].due > time) return undefined;
    const { item } = heap[0];
    const last = heap.pop() as Entry<Item>;
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && isBefore(heap[child + 1], heap[child])) child++;
      if (!isBefore(heap[child], last)) break;
      heap[at] = heap[child];
      at = child;
    }
    if (heap.length > 0) heap[at] = last;
    return item;
  }
}
