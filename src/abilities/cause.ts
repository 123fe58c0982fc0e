import { hashText } from "../index.ts";

/**
 * An activation or a hit, and so a node in the tree of what led to what. Both sides give it the same id without talking,
 * from its parent's and from what it is.
 */
export class Cause {
  readonly id: number;
  parent: Cause | undefined;
  /** The newest order that it depends on. */
  order: number;
  private counts: Map<string, number> | undefined = undefined;
  private era = 0;

  constructor(id: number, parent: Cause | undefined, order: number) {
    this.id = id;
    this.parent = parent;
    this.order = order;
  }

  /** An id for the next thing of this description that it causes. It is negative, unlike an order's number. */
  idFor(description: string): number {
    this.counts ??= new Map();
    const count = (this.counts.get(description) ?? 0) + 1;
    this.counts.set(description, count);
    return hashText(`${this.id} ${this.era} ${count} ${description}`) | 0x80000000;
  }

  comesFrom(ancestor: Cause): boolean {
    for (let cause: Cause | undefined = this; cause !== undefined; cause = cause.parent)
      if (cause === ancestor) return true;
    return false;
  }

  /** Starts counting afresh. Both sides must do so at the same place in the code. */
  protected beginEra(): void {
    this.counts = undefined;
    this.era++;
  }
}
